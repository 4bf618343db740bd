//! Deployments on the simulated host.
//!
//! The simulated state holds secrets, so it never leaves the core: each call plays the earlier runs again.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use serde::{Deserialize, Serialize};

use crate::deploy::simulation::{Script, SimulatedHost};
use crate::deploy::{self, Event, Goal, Outcome};
use crate::driver::Options;
use crate::failure::Failure;
use crate::files::path;
use crate::host::MemoryHost;
use crate::{limits, syntax};

const FOLDER: &str = "/project";

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "SimulatedRun"))]
pub struct Run {
    /// By path. They take the place of the last run's.
    files: BTreeMap<String, String>,
    /// The deploy settings.
    file: String,
    /// Settings that are text, in place of those in the file.
    overrides: BTreeMap<String, String>,
    policies: Vec<String>,
    destroys: bool,
    #[cfg_attr(test, ts(type = "{ commands: Record<string, string[]>, answers: string[] }"))]
    script: Script,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Timeline {
    /// Each with the lines that the command line prints for it.
    events: Vec<(Event, String)>,
    /// The command line's exit status.
    status: u8,
    /// How many objects exist afterwards.
    objects: usize,
}

pub fn last_of(now: i64, runs: Vec<Run>) -> Result<Timeline, Failure> {
    let mut memory = MemoryHost::new(FOLDER, Vec::<(&str, &str)>::new());
    memory.context.now = now;
    let (host, mut given) = (SimulatedHost::new(memory, Script::default()), Vec::new());
    let mut last = Err(Failure::new("there is no run to simulate"));
    for Run { mut files, file, overrides, policies, destroys, script } in runs {
        if let Some(settings) = files.get_mut(&file) {
            overrides.iter().for_each(|(name, value)| set(settings, name, value));
        }
        let mut disk = host.memory.files.take();
        given.drain(..).for_each(|old| drop(disk.remove(&old)));
        given.extend(files.keys().map(|name| path::join(FOLDER, name)));
        disk.extend(given.iter().cloned().zip(files.into_values().map(String::into_bytes)));
        host.memory.files.replace(disk);
        host.restart(script);

        let (goal, checks) =
            (if destroys { Goal::Destroy } else { Goal::Deploy }, Options { policies, ..Options::default() });
        let (outcome, events) = play(&host, &deploy::Request { file, goal, checks, ..deploy::Request::default() })?;
        last = Ok(Timeline { events, status: outcome.status(), objects: host.objects.borrow().len() });
    }
    last
}

/// The simulated host never waits, so a run that does not end at its first poll has been cut off.
fn play(host: &SimulatedHost, request: &deploy::Request) -> Result<(Outcome, Vec<(Event, String)>), Failure> {
    let events = RefCell::new(Vec::new());
    let listener = async |event: Event| {
        if events.borrow().len() >= limits::SIMULATED_EVENTS {
            std::future::pending::<()>().await;
        }
        let (_, text) = event.text();
        events.borrow_mut().push((event, text));
    };
    match pin!(deploy::run(host, request, listener)).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => Ok((outcome, events.take())),
        Poll::Pending => Err(Failure::new("this run would go on for too long to draw").help("set a shorter timeout")),
    }
}

fn set(settings: &mut String, name: &str, value: &str) {
    let quoted = syntax::write::string(value);
    match syntax::parse_body(settings, 0).0.expr(name) {
        Some(old) => settings.replace_range(old.span.start as usize..old.span.end as usize, &quoted),
        None => *settings += &format!("\n{}\n", syntax::write::attribute(name, &quoted)),
    }
}
