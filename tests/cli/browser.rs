//! Headless Chromium, driven through a ChromeDriver of this test's own.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

pub(crate) struct Browser {
    driver: Child,
    session: String,
}

impl Browser {
    /// `None` if there is none to start. It saves files into `folder`.
    pub(crate) fn start(folder: &Path) -> Option<Self> {
        let Ok(mut driver) =
            Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn()
        else {
            assert!(
                std::env::var_os("REGLUE_REQUIRE_TOOLS").is_none(),
                "chromedriver is not installed"
            );
            eprintln!("skipped: chromedriver is not installed");
            return None;
        };
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = lines.find_map(|line| {
            line.split_once("successfully on port ")?.1.trim_end_matches('.').parse::<u16>().ok()
        });
        let mut browser =
            Browser { driver, session: format!("http://127.0.0.1:{}/session", port.unwrap()) };
        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
            --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1280,860";
        let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
        let arguments: Vec<&str> =
            flags.split_whitespace().chain(is_root.then_some("--no-sandbox")).collect();
        let preferences = json!({ "download.default_directory": folder, "profile.default_content_setting_values.automatic_downloads": 1 });
        let options = json!({ "goog:chromeOptions": { "args": arguments, "prefs": preferences } });
        let started = browser.post("", json!({ "capabilities": { "alwaysMatch": options } }));
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        Some(browser)
    }

    fn post(&self, command: &str, body: Value) -> Value {
        let reply = minreq::post(format!("{}{command}", self.session))
            .with_body(body.to_string())
            .with_timeout(120)
            .send()
            .unwrap();
        assert_eq!(reply.status_code, 200, "{:?}", reply.as_str());
        serde_json::from_slice::<Value>(reply.as_bytes()).unwrap()["value"].take()
    }

    pub(crate) fn open(&self, file: &Path, fragment: &str) {
        self.post("/url", json!({ "url": format!("file://{}{fragment}", file.display()) }));
    }

    pub(crate) fn press(&self, key: char) {
        let strokes = ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key }));
        self.post(
            "/actions",
            json!({ "actions": [{ "type": "key", "id": "keys", "actions": strokes }] }),
        );
    }

    /// The value of an expression for each element `it` that fits the selector and is shown.
    pub(crate) fn each(&self, selector: &str, expression: &str) -> Vec<Value> {
        let script = format!(
            "return [...document.querySelectorAll(arguments[0])].filter(it => it.checkVisibility()).map(it => {expression})"
        );
        serde_json::from_value(
            self.post("/execute/sync", json!({ "script": script, "args": [selector] })),
        )
        .unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        drop(minreq::delete(&self.session).with_timeout(30).send());
        drop(self.driver.kill().and_then(|()| self.driver.wait()));
    }
}
