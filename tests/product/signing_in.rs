//! Where credentials come from, and where they may go.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::Stdio,
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde_json::{Value, json};

use crate::{
    processes::{Stopped, eventually, free_address},
    stand_in::{
        Reply, Request,
        bigquery::{BigQuery, Fault, Step},
        form, serve,
    },
    workspace::{Ran, Workspace},
};

const SECRET: &str = "ya29.s3cret-value";

/// With no token in its environment.
fn signed_out(bigquery: &BigQuery) -> Workspace {
    let mut workspace = bigquery.workspace();
    workspace.variables.clear();
    workspace
}

fn holds_secret(path: &Path) -> bool {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| holds_secret(&entry.path())),
        Err(_) => {
            path.is_file() && String::from_utf8_lossy(&fs::read(path).unwrap()).contains(SECRET)
        }
    }
}

/// Gives the tokens `t1`, `t2` and so on, and keeps what it was asked.
fn token_server(life: u32) -> (String, Arc<Mutex<Vec<Request>>>) {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let kept = asked.clone();
    let origin = serve(move |request| {
        let mut asked = kept.lock().unwrap();
        asked.push(request);
        Reply::json(200, &json!({"access_token": format!("t{}", asked.len()), "expires_in": life}))
    });
    (origin, asked)
}

fn openssl(workspace: &Workspace, arguments: &str) {
    assert!(
        workspace.program("openssl").args(arguments.split(' ')).output().unwrap().status.success()
    );
}

/// GNOME Keyring, unlocked, on a bus in the workspace's home.
#[cfg(target_os = "linux")]
fn start_keyring(workspace: &Workspace) -> [Stopped; 2] {
    let address = format!("--address=unix:path={}", workspace.home().join("bus").display());
    let mut bus = Stopped(
        workspace
            .program("dbus-daemon")
            .args(["--session", "--nofork", "--print-address", &address])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    BufReader::new(bus.0.stdout.take().unwrap()).lines().next();
    let password = fs::File::open(workspace.write("password", "pw")).unwrap();
    let mut daemon = workspace.program("gnome-keyring-daemon");
    let daemon = Stopped(
        daemon
            .args(["--foreground", "--unlock", "--components=secrets"])
            .stdin(password)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    // Asked for too early, the bus would start a second daemon, which is locked.
    eventually("the keyring", || {
        let names = workspace
            .program("dbus-send")
            .args([
                "--print-reply",
                "--dest=org.freedesktop.DBus",
                "/",
                "org.freedesktop.DBus.ListNames",
            ])
            .output()
            .unwrap();
        String::from_utf8_lossy(&names.stdout).contains("org.freedesktop.secrets").then_some(())
    });
    [daemon, bus]
}

/// Calls a method of that keyring's service, and gives the reply.
#[cfg(target_os = "linux")]
fn ask_keyring(workspace: &Workspace, method: &str, argument: &str) -> String {
    let mut send = workspace.program("dbus-send");
    send.args(["--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets"]);
    send.args([&format!("org.freedesktop.Secret.Service.{method}"), argument]);
    Ran::from(send.output().unwrap()).exits(0).out
}

/// A program that gives its second argument as the token, and notes whether it may ask the metadata address.
#[cfg(unix)]
fn install_gcloud(workspace: &mut Workspace) {
    // A shell writes the script: one that this process has had open can be busy when it is run.
    let script = r#"printf '#!/bin/sh\necho $CLOUDSDK_CORE_CHECK_GCE_METADATA > ran\necho "$2"\n' > gcloud && /bin/chmod +x gcloud"#;
    workspace.program("sh").args(["-c", script]).status().unwrap();
    workspace.variables.push(("PATH", workspace.root().display().to_string()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_secret_lives_in_the_real_keyring_and_in_no_file() {
    let bigquery = BigQuery::start(1000);
    bigquery.state().tokens = vec![SECRET.into()];
    let workspace = signed_out(&bigquery);
    workspace
        .with_input(&["source", "login", "ci"], SECRET)
        .exits(4)
        .says("set DRIFTBOOK_TOKEN_CI");

    let _keyring = start_keyring(&workspace);
    workspace.with_input(&["source", "login", "ci"], &format!("{SECRET}\r\n")).exits(0);
    workspace.line("source test ci").exits(0).says("signed in by the keyring");
    workspace.run(&["sql", "SELECT 1", "--on", "ci"]).exits(0);
    assert!(!holds_secret(&workspace.root()) && !holds_secret(&workspace.home()));

    let (elsewhere, settings) = (BigQuery::start(1000), workspace.read("driftbook.toml"));
    workspace.write("driftbook.toml", settings.replace(&bigquery.url, &elsewhere.url));
    workspace.line("source login ci --trust").exits(0);
    workspace.line("source test ci").says("no credentials");
    assert!(!format!("{:?}", elsewhere.state().requests).contains(SECRET));

    workspace.write("driftbook.toml", &settings);
    workspace.line("source remove ci").exits(0);
    workspace.write("driftbook.toml", &settings);
    workspace.line("source test ci").exits(4).says("gcloud auth login");
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_secret_takes_several_entries_and_all_go_with_the_source_or_the_source_stays() {
    let bigquery = BigQuery::start(1000);
    let workspace = signed_out(&bigquery);
    let settings = workspace.read("driftbook.toml");
    workspace.line("source remove ci").exits(0).says("No keyring answers");
    workspace.write("driftbook.toml", &settings);

    let _keyring = start_keyring(&workspace);
    let entries = || {
        let found = ask_keyring(&workspace, "SearchItems", "dict:string:string:service,driftbook");
        found.matches("object path").count()
    };
    // An entry takes 640 letters, the most that are sure to fit in Windows' 2,560 bytes.
    for (letters, expected) in [(2400, 4), (1280, 2), (9, 1), (700, 2)] {
        let secret: String = (0..letters).map(|at| ['a', 'b', 'c'][at % 3]).collect();
        workspace.with_input(&["source", "login", "ci"], &secret).exits(0);
        bigquery.state().tokens = vec![secret];
        workspace.line("source test ci").exits(0);
        assert_eq!(entries(), expected);
    }
    workspace.line("--offline source remove ci").exits(0);
    assert_eq!(entries(), 0);

    workspace.write("driftbook.toml", &settings);
    workspace.with_input(&["source", "login", "ci"], SECRET).exits(0);
    ask_keyring(&workspace, "Lock", "array:objpath:/org/freedesktop/secrets/collection/login");
    workspace.line("source remove ci").exits(4).says("ci was not removed");
    assert_eq!((entries(), workspace.read("driftbook.toml")), (1, settings));
}

#[test]
#[cfg(unix)]
fn expired_default_credentials_give_way_to_gcloud_and_the_advice_renews_them() {
    let bigquery = BigQuery::start(1000);
    bigquery.state().tokens = vec!["print-access-token".into()];
    let mut workspace = signed_out(&bigquery);
    let token_uri = serve(|_| Reply::json(400, &json!({"error": "invalid_grant"})));
    let file = json!({"type": "authorized_user", "refresh_token": SECRET, "token_uri": token_uri});
    workspace.write(
        workspace.home().join(".config/gcloud/application_default_credentials.json"),
        file.to_string(),
    );
    let advice = "run `gcloud auth application-default login`";
    workspace.line("source test ci").exits(4).says("invalid_grant").says(advice);

    install_gcloud(&mut workspace);
    workspace.line("source test ci").exits(0).says("signed in by gcloud, since Google turns down");
    let only_default =
        format!("source add bigquery adc --project payer --auth adc --url {}", bigquery.url);
    workspace.line(&only_default).exits(0);
    workspace.line("source test adc").exits(4).says(advice);
}

#[test]
fn a_cloned_workspace_gets_no_credentials_until_this_user_approves_its_host() {
    let bigquery = BigQuery::start(1000);
    let mut clone = Workspace::new();
    clone.write("driftbook.toml", bigquery.workspace().read("driftbook.toml"));
    clone.variables.push(("DRIFTBOOK_TOKEN_CI", SECRET.into()));
    clone.run(&["sql", "SELECT 1", "--on", "ci"]).exits(4).says("you have not approved");
    assert_eq!(
        (clone.json("source list")[0]["trusted"].as_bool(), bigquery.state().requests.len()),
        (Some(false), 0)
    );

    clone.variables.push(("DRIFTBOOK_TRUSTED_HOSTS", "other.invalid,127.0.0.1".into()));
    clone.line("source test ci").exits(0);
    clone.variables.pop();
    clone.line("source login ci --trust").exits(0);
    clone.line("source test ci").exits(0).says("DRIFTBOOK_TOKEN_CI");
}

#[test]
fn a_secret_is_in_no_message_no_address_and_no_redirect() {
    let (bigquery, elsewhere) = (BigQuery::start(1000), BigQuery::start(1000));
    let mut workspace = signed_out(&bigquery);
    workspace.variables.push(("DRIFTBOOK_TOKEN_CI", SECRET.into()));
    let redirect = format!("location: {}/projects/payer/jobs\r\n", elsewhere.url).leak();
    bigquery.state().faults = vec![(Step::DryRun, Fault::Raw(307, redirect, ""))];
    workspace.line("source test ci").exits(4).says("redirect");
    bigquery.state().tokens = vec!["another".into()];
    workspace.line("source test ci").exits(4).says("Bearer [secret]");
    let refused = workspace
        .line(&format!("source add clickhouse db --url http://me:{SECRET}@127.0.0.1"))
        .exits(2);
    assert!(
        !refused.err.contains(SECRET)
            && !holds_secret(&workspace.root())
            && elsewhere.state().requests.is_empty()
    );
}

#[test]
fn a_proxy_is_used_but_credentials_never_cross_plain_http() {
    let (proxy, direct) = (BigQuery::start(1000), BigQuery::start(1000));
    let mut workspace = direct.workspace();
    workspace.variables.push(("HTTP_PROXY", proxy.url.replace("/bigquery/v2", "")));
    workspace.line("source add bigquery far --project payer --url http://bq.invalid/bigquery/v2 --auth none").exits(0);
    workspace
        .line("source add bigquery keyed --project payer --url http://bq.invalid/bigquery/v2")
        .exits(0);
    workspace.variables.push(("DRIFTBOOK_TOKEN_KEYED", SECRET.into()));
    workspace.line("source test keyed").exits(4).says("over plain HTTP");
    workspace.line("source test ci").exits(0);
    workspace.line("source test far").exits(0);
    let targets: Vec<_> =
        proxy.state().requests.iter().map(|(_, request)| request.target.clone()).collect();
    assert_eq!(targets, ["http://bq.invalid/bigquery/v2/projects/payer/jobs"]);
}

#[test]
fn default_credentials_are_renewed_when_they_are_turned_down_or_expire() {
    for (life, tokens, exchanges) in
        [(3600, vec!["t2"], 2), (0, vec!["t1", "t2", "t3", "t4", "t5", "t6"], 6)]
    {
        let (bigquery, (token_uri, asked)) = (BigQuery::start(1000), token_server(life));
        bigquery.state().tokens = tokens.into_iter().map(String::from).collect();
        let workspace = signed_out(&bigquery);
        let file = json!({"type": "authorized_user", "client_id": "id", "client_secret": "a&b", "refresh_token": SECRET, "quota_project_id": "quota", "token_uri": token_uri});
        workspace.write(
            workspace.home().join(".config/gcloud/application_default_credentials.json"),
            file.to_string(),
        );
        workspace.run(&["sql", "SELECT 1", "--on", "ci"]).exits(0);
        let asked = asked.lock().unwrap();
        assert_eq!(
            (asked.len(), form(&asked[0].body)),
            (
                exchanges,
                form(&format!(
                    "grant_type=refresh_token&client_id=id&client_secret=a%26b&refresh_token={SECRET}"
                ))
            )
        );
        assert_eq!(bigquery.state().requests[0].1.headers["x-goog-user-project"], "quota");
    }
}

#[test]
fn a_service_account_signs_its_own_request() {
    let (bigquery, (token_uri, asked)) = (BigQuery::start(1000), token_server(3600));
    bigquery.state().tokens = vec!["t1".into()];
    let mut workspace = signed_out(&bigquery);
    openssl(&workspace, "genpkey -algorithm RSA -out private.pem");
    openssl(&workspace, "pkey -in private.pem -pubout -out public.pem");
    let key = json!({"type": "service_account", "client_email": "robot@payer.invalid", "private_key": workspace.read("private.pem"), "token_uri": token_uri});
    workspace.variables.push((
        "GOOGLE_APPLICATION_CREDENTIALS",
        workspace.write("key.json", key.to_string()).display().to_string(),
    ));
    workspace.line("source test ci").exits(0).says("key.json");

    let mut validation = Validation::new(Algorithm::RS256);
    validation.set_audience(&["https://oauth2.googleapis.com/token"]);
    let public = DecodingKey::from_rsa_pem(workspace.read("public.pem").as_bytes()).unwrap();
    let claims = jsonwebtoken::decode::<Value>(
        &form(&asked.lock().unwrap()[0].body)["assertion"],
        &public,
        &validation,
    )
    .unwrap()
    .claims;
    assert_eq!(
        [&claims["iss"], &claims["scope"]],
        ["robot@payer.invalid", "https://www.googleapis.com/auth/bigquery"]
    );
}

#[test]
#[cfg(unix)]
fn gcloud_is_asked_for_a_token_but_not_while_offline() {
    let bigquery = BigQuery::start(1000);
    bigquery.state().tokens = vec!["print-access-token".into()];
    let mut workspace = signed_out(&bigquery);
    install_gcloud(&mut workspace);
    workspace.line("--offline source test ci").exits(4);
    assert!(!workspace.root().join("ran").exists());
    workspace.line("source test ci").exits(0).says("signed in by gcloud");
    assert_eq!(workspace.read("ran"), "false\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_certificate_is_checked_against_the_systems() {
    let mut workspace = Workspace::new();
    openssl(
        &workspace,
        "req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    );
    let address = free_address();
    let mut server = workspace.program("openssl");
    server.args([
        "s_server",
        "-quiet",
        "-key",
        "key.pem",
        "-cert",
        "cert.pem",
        "-accept",
        &address.to_string(),
    ]);
    let _server = Stopped(
        server
            .stdin(Stdio::piped())
            .stdout(fs::File::create(workspace.root().join("heard")).unwrap())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    eventually("the server", || std::net::TcpStream::connect(address).ok());
    workspace.line(&format!("source add clickhouse db --url https://{address}")).exits(0);
    workspace.line("source test db").exits(4).says("certificate");
    assert_eq!(workspace.read("heard"), "");
    workspace
        .variables
        .extend([("SSL_CERT_FILE", "cert.pem".into()), ("DRIFTBOOK_HTTP_TIMEOUT", "2".into())]);
    workspace.line("source test db").exits(4).says("was silent");
    assert!(workspace.read("heard").starts_with("POST /"));
}

#[test]
fn a_silent_server_is_given_two_tries() {
    let tries = Arc::new(Mutex::new(0));
    let counted = tries.clone();
    let origin = serve(move |_| {
        *counted.lock().unwrap() += 1;
        thread::sleep(Duration::from_secs(60));
        Reply(Vec::new())
    });
    let mut workspace = Workspace::new();
    workspace.variables.push(("DRIFTBOOK_HTTP_TIMEOUT", "1".into()));
    workspace
        .line(&format!("source add bigquery ci --project payer --auth none --url {origin}"))
        .exits(0);
    workspace.line("source test ci").exits(4).says("was silent for 1 s").says("narrow the dates");
    assert_eq!(*tries.lock().unwrap(), 2);
}
