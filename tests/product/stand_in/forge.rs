//! The comments of pull request 12, as GitHub and GitLab serve them.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{Reply, Request, serve};

pub const TOKEN: &str = "may-write";
pub const READ_ONLY: &str = "may-read";
const OWN_ID: u64 = 7;
/// Someone else wrote so many before the job's first, which is more than a page.
const OTHERS: usize = 130;

pub struct Forge {
    pub origin: String,
    comments: Arc<Mutex<Vec<Value>>>,
}

struct Dialect {
    list: &'static str,
    /// The method, and the path before the id.
    edit: [&'static str; 2],
    /// The header, and its value before the token.
    sign_in: [&'static str; 2],
    author: &'static str,
    has_bots: bool,
}

impl Dialect {
    fn answer(&self, request: &Request, comments: &mut Vec<Value>) -> Reply {
        let refusal =
            |status| Reply::json(status, &json!({ "message": "Resource not accessible" }));
        let token =
            request.headers.get(self.sign_in[0]).and_then(|own| own.strip_prefix(self.sign_in[1]));
        let body = || serde_json::from_str::<Value>(&request.body).unwrap()["body"].take();
        match (&*request.method, &*request.path, token) {
            (.., None) => refusal(401),
            ("GET", "/api/user", _) if self.has_bots => refusal(403),
            ("GET", "/api/user", _) => Reply::json(200, &json!({ "id": OWN_ID })),
            ("GET", path, _) if path == self.list => {
                let [size, page] =
                    ["per_page", "page"].map(|key| request.query[key].parse::<usize>().unwrap());
                Reply::json(
                    200,
                    &comments.iter().skip(size * (page - 1)).take(size).cloned().collect(),
                )
            }
            (.., Some(token)) if token != TOKEN => refusal(403),
            ("POST", path, _) if path == self.list => {
                let author = json!({ "id": OWN_ID, "type": self.has_bots.then_some("Bot") });
                comments.push(json!({ "id": comments.len(), "body": body(), self.author: author }));
                Reply::json(201, comments.last().unwrap())
            }
            (method, path, _) if method == self.edit[0] && path.starts_with(self.edit[1]) => {
                let comment = &mut comments[path[self.edit[1].len()..].parse::<usize>().unwrap()];
                comment["body"] = body();
                Reply::json(200, comment)
            }
            _ => refusal(404),
        }
    }
}

impl Forge {
    pub fn github() -> Self {
        Self::speaking(Dialect {
            list: "/api/repos/shop/shop/issues/12/comments",
            edit: ["PATCH", "/api/repos/shop/shop/issues/comments/"],
            sign_in: ["authorization", "Bearer "],
            author: "user",
            has_bots: true,
        })
    }

    pub fn gitlab() -> Self {
        Self::speaking(Dialect {
            list: "/api/projects/5/merge_requests/12/notes",
            edit: ["PUT", "/api/projects/5/merge_requests/12/notes/"],
            sign_in: ["private-token", ""],
            author: "author",
            has_bots: false,
        })
    }

    fn speaking(dialect: Dialect) -> Self {
        let author = json!({ "id": 1, "type": dialect.has_bots.then_some("User") });
        let other = |id| json!({ "id": id, "body": "Looks good", dialect.author: author });
        let comments = Arc::new(Mutex::new(Vec::from_iter((0..OTHERS).map(other))));
        let own = comments.clone();
        Self {
            origin: serve(move |request| dialect.answer(&request, &mut own.lock().unwrap())),
            comments,
        }
    }

    /// Someone else's comment becomes a copy of the job's, marker and all.
    pub fn copy_comment(&self) {
        let mut comments = self.comments.lock().unwrap();
        comments[0]["body"] = comments[OTHERS]["body"].clone();
    }

    /// The text of the job's comment, of which there must be just one.
    #[track_caller]
    pub fn comment(&self) -> String {
        let comments = self.comments.lock().unwrap();
        assert_eq!(comments.len(), OTHERS + 1);
        comments[OTHERS]["body"].as_str().unwrap().into()
    }
}
