//! Servers on loopback that take the place of real services. They speak HTTP by hand, so that they can
//! also break it.

pub mod bigquery;
pub mod ci_services;
pub mod dashboard;
pub mod forge;
pub mod gitlab;

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::Arc,
    thread,
};

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// As it was written: a proxy gets a whole address.
    pub target: String,
    pub path: String,
    pub query: HashMap<String, String>,
    pub headers: HashMap<String, String>,
    pub body: String,
}

/// The bytes to send back before the connection is closed.
pub struct Reply(pub Vec<u8>);

impl Reply {
    /// Each of `headers` ends with its line break.
    pub fn new(status: u16, headers: &str, body: &str) -> Self {
        Self(format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n{body}", body.len()).into())
    }

    pub fn bytes(body: &[u8]) -> Self {
        Self(
            [
                format!(
                    "HTTP/1.1 200 X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n",
                    body.len()
                )
                .as_bytes(),
                body,
            ]
            .concat(),
        )
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self::new(status, "content-type: application/json\r\n", &body.to_string())
    }
}

pub fn form(text: &str) -> HashMap<String, String> {
    url::form_urlencoded::parse(text.as_bytes()).into_owned().collect()
}

/// Serves until the tests end, and gives its origin.
pub fn serve(answer: impl Fn(Request) -> Reply + Send + Sync + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (origin, answer) = (format!("http://{}", listener.local_addr().unwrap()), Arc::new(answer));
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let answer = answer.clone();
            thread::spawn(move || {
                read(&stream).map(|request| stream.write_all(&answer(request).0))
            });
        }
    });
    origin
}

fn read(stream: &TcpStream) -> Option<Request> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while !head.ends_with("\r\n\r\n") {
        reader.read_line(&mut head).ok().filter(|length| *length > 0)?;
    }
    let mut room = [httparse::EMPTY_HEADER; 32];
    let mut parsed = httparse::Request::new(&mut room);
    parsed.parse(head.as_bytes()).ok()?;
    let headers = parsed
        .headers
        .iter()
        .map(|header| (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into()));
    let headers: HashMap<String, String> = headers.collect();
    let mut body = String::new();
    reader
        .take(headers.get("content-length").map_or(0, |length| length.parse().unwrap()))
        .read_to_string(&mut body)
        .ok()?;
    let target = parsed.path?;
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    Some(Request {
        method: parsed.method?.into(),
        target: target.into(),
        path: path.into(),
        query: form(query),
        headers,
        body,
    })
}
