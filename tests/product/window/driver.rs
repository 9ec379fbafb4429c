//! The real window, on a display of its own, driven as a person would drive it.

use std::{
    env,
    io::{BufRead, BufReader},
    net::TcpStream,
    path::Path,
    process::{Command, Stdio},
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use fantoccini::{Client, ClientBuilder, Locator, elements::Element};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::{
    processes::{Stopped, eventually, free_address},
    workspace::Workspace,
};

/// WebDriver's characters for keys. A modifier stays down for the rest of the text.
pub const CONTROL: &str = "\u{e009}";
pub const ALT: &str = "\u{e00a}";
pub const ESCAPE: &str = "\u{e00c}";
pub const RIGHT: &str = "\u{e014}";
pub const UP: &str = "\u{e013}";
pub const ENTER: &str = "\u{e007}";

/// A stray press is swallowed whole, since its first events alone close a menu and move the focus.
const AIM: &str = "
    const [element] = arguments, aim = new AbortController();
    let missed = false;
    const watch = (event) => {
        missed ||= !element.contains(event.target);
        if (!missed) return event.type === 'click' && aim.abort();
        event.preventDefault();
        event.stopImmediatePropagation();
    };
    element.scrollIntoView({ block: 'nearest' });
    for (const kind of element.closest('select') ? [] : ['pointerdown', 'mousedown', 'click'])
        addEventListener(kind, watch, { capture: true, signal: aim.signal });
    window.lowerAim = () => { aim.abort(); return missed };
";

pub struct Window {
    client: Client,
    runtime: Runtime,
    display: String,
    _programs: [Stopped; 2],
    _turn: MutexGuard<'static, ()>,
}

impl Window {
    pub fn open(workspace: &Workspace) -> Self {
        Self::open_with(workspace, &["--workspace".as_ref(), &workspace.root()])
    }

    pub fn open_with(workspace: &Workspace, arguments: &[&Path]) -> Self {
        // One at a time: windows that share a small machine starve each other.
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let mut x = Command::new("Xvfb");
        let size = env::var("DRIFTBOOK_SCREEN").unwrap_or("1400x860".into());
        x.args(["-displayfd", "1", "-screen", "0", &format!("{size}x24"), "-nolisten", "tcp"]);
        let mut x = Stopped(
            x.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb: run ./x setup"),
        );
        let number = BufReader::new(x.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");

        let address = free_address();
        let mut driver = workspace.program("WebKitWebDriver");
        driver
            .arg(format!("--port={}", address.port()))
            .env("DISPLAY", &display)
            .env("TAURI_WEBVIEW_AUTOMATION", "true");
        driver
            .env("NO_AT_BRIDGE", "1")
            .envs(env::var("GTK_THEME").map(|theme| ("GTK_THEME", theme)));
        let driver = Stopped(driver.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        eventually("the driver", || TcpStream::connect(address).ok());

        let options = json!({"binary": env!("CARGO_BIN_EXE_driftbook-desktop"), "args": arguments});
        let capabilities = [("webkitgtk:browserOptions".into(), options)].into_iter().collect();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        let client = runtime
            .block_on(builder.capabilities(capabilities).connect(&format!("http://{address}")))
            .unwrap();
        let (width, height) = size.split_once('x').unwrap();
        Command::new("xdotool")
            .env("DISPLAY", &display)
            .args(["search", "--sync", "--onlyvisible", "--name", "^Driftbook$"])
            .args(["windowsize", width, height, "windowmove", "0", "0"])
            .status()
            .unwrap();
        Self { client, runtime, display, _programs: [driver, x], _turn: turn }
    }

    /// Acts on the last element that fits, once there is one that takes the action.
    #[track_caller]
    fn with<T>(&self, xpath: &str, act: impl AsyncFn(Element) -> Option<T>) -> T {
        eventually(xpath, || {
            self.runtime.block_on(async {
                act(self.client.find_all(Locator::XPath(xpath)).await.ok()?.pop()?).await
            })
        })
    }

    /// Presses the button that has this name, or whose words start so. A place of the sidebar takes its whole name.
    #[track_caller]
    pub fn press(&self, name: &str) {
        let name = json!(name);
        self.click(&format!(
            "//button[not(@disabled)][@aria-label={name} or starts-with(normalize-space(), {name})]\
             [not(starts-with(@title, 'Ctrl+')) or not(parent::nav) or span={name}]"
        ));
    }

    /// To a place of the sidebar.
    #[track_caller]
    pub fn go(&self, place: &str) {
        self.click(&format!("//nav[@aria-label='Places']/button[span={}]", json!(place)));
    }

    /// Two clicks, with no time between them for the button to be disabled.
    pub fn double_press(&self, words: &str) {
        let twice = "arguments[0].click(); arguments[0].click()";
        let xpath = format!("//button[not(@disabled) and .={}]", json!(words));
        self.with(&xpath, async |element| {
            self.client.execute(twice, vec![json!(element)]).await.ok()
        });
    }

    /// The page may move between aiming and clicking. A click that lands elsewhere is swallowed, and made again.
    #[track_caller]
    pub fn click(&self, xpath: &str) {
        self.with(xpath, async |element| {
            self.client.execute(AIM, vec![json!(element)]).await.ok()?;
            let clicked = element.click().await;
            let missed = self.client.execute("return window.lowerAim()", vec![]).await;
            clicked.ok().filter(|()| !missed.is_ok_and(|missed| missed == true))
        });
    }

    #[track_caller]
    pub fn type_in(&self, label: &str, keys: &str) {
        self.with(
            &format!(
                "//*[self::input or self::textarea or @contenteditable][@aria-label={}]",
                json!(label)
            ),
            async |element| element.send_keys(keys).await.ok(),
        );
    }

    #[track_caller]
    pub fn choose(&self, label: &str, option: &str) {
        self.click(&format!(
            "//select[@aria-label={}]/option[starts-with(., {})]",
            json!(label),
            json!(option)
        ));
    }

    /// Types wherever the focus is.
    pub fn keys(&self, keys: &str) {
        self.runtime.block_on(async {
            self.client.active_element().await.unwrap().send_keys(keys).await.unwrap()
        });
    }

    pub fn script(&self, script: &str) -> Value {
        self.runtime.block_on(self.client.execute(script, vec![])).unwrap()
    }

    /// The value of an expression that gives a promise.
    pub fn awaited(&self, promise: &str) -> Value {
        let script =
            format!("({promise}).then(arguments[0], (cause) => arguments[0](`${{cause}}`))");
        self.runtime.block_on(self.client.execute_async(&script, vec![])).unwrap()
    }

    pub fn text(&self) -> String {
        self.script("return document.body.innerText").as_str().unwrap().into()
    }

    #[track_caller]
    pub fn shows(&self, text: &str) {
        eventually(text, || self.text().contains(text).then_some(()));
    }

    /// Answers the system's file dialog, which WebDriver cannot see.
    #[track_caller]
    pub fn answer_dialog(&self, title: &str, path: &Path) {
        let xdotool = |arguments: &[&str]| {
            Command::new("xdotool").env("DISPLAY", &self.display).args(arguments).output().unwrap()
        };
        let find = || {
            let found =
                xdotool(&["search", "--onlyvisible", "--name", &format!("^{title}$")]).stdout;
            String::from_utf8(found).unwrap().lines().next().map(String::from)
        };
        let dialog = eventually("the dialog", find);
        // Keys that come before the dialog is ready are lost, so the path is typed until it closes.
        eventually("the dialog to close", || {
            thread::sleep(Duration::from_millis(500));
            xdotool(&["windowfocus", &dialog, "key", "slash", "sleep", "0.3", "key", "ctrl+a"]);
            xdotool(&["type", "--delay", "15", path.to_str().unwrap()]);
            xdotool(&["sleep", "0.5", "key", "Return"]);
            (0..60)
                .any(|_| {
                    thread::sleep(Duration::from_millis(50));
                    find().is_none()
                })
                .then_some(())
        });
        xdotool(&["search", "--onlyvisible", "--name", "^Driftbook$", "windowfocus"]);
    }

    /// Saves a picture for people to look at, when `DRIFTBOOK_SCREENSHOTS` names a folder.
    pub fn screenshot(&self, name: &str) {
        if let Some(folder) = env::var_os("DRIFTBOOK_SCREENSHOTS") {
            thread::sleep(Duration::from_millis(1200));
            let file = Path::new(&folder).join(name).with_extension("png");
            Command::new("import")
                .env("DISPLAY", &self.display)
                .args(["-window", "root"])
                .arg(file)
                .status()
                .ok();
        }
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        if thread::panicking() {
            self.screenshot(&format!("failed-{}", thread::current().name().unwrap_or_default()));
            let text = self
                .runtime
                .block_on(self.client.execute("return document.body.innerText", vec![]));
            eprintln!("The window showed: {text:?}");
        }
        self.runtime.block_on(self.client.clone().close()).ok();
    }
}
