//! Several processes of one provider, each with a thread that asks it questions.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use super::plugin::{Plugin, Tally};
use super::progress::Progress;
use super::{TypeId, Types};
use crate::knowledge::BlockFacts;

pub struct Pool {
    plugins: Vec<Plugin>,
    is_terminal: bool,
    /// What the progress of `map` is shown as.
    pub step: &'static str,
}

impl Pool {
    pub fn new(first: Plugin, workers: usize, is_terminal: bool) -> Pool {
        let mut plugins: Vec<Plugin> = (1..workers).map(|_| first.another()).collect();
        plugins.insert(0, first);
        Pool { plugins, is_terminal, step: "" }
    }

    /// Does each job on whichever process is free. The results are in the order of the jobs.
    pub fn map<J: Sync, R: Send>(&mut self, jobs: &[J], work: impl Fn(&mut Plugin, &J) -> R + Sync) -> Vec<R> {
        let mut progress = Progress::new(self.step.into(), jobs.len(), self.is_terminal);
        let next_job = AtomicUsize::new(0);
        let mut results = Vec::new();
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            for plugin in &mut self.plugins {
                let (sender, next_job, work) = (sender.clone(), &next_job, &work);
                scope.spawn(move || {
                    loop {
                        let position = next_job.fetch_add(1, Ordering::Relaxed);
                        let Some(job) = jobs.get(position) else { return };
                        plugin.begin_job();
                        let _ = sender.send((position, work(plugin, job)));
                    }
                });
            }
            drop(sender);
            for result in receiver {
                results.push(result);
                progress.advance();
            }
        });
        results.sort_by_key(|(position, _)| *position);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Lets `work` add to the facts of each type, as one job.
    pub fn update_types(
        &mut self,
        types: &mut Types,
        work: impl Fn(&mut Plugin, &TypeId, &mut Arc<BlockFacts>) + Sync,
    ) {
        let jobs: Vec<_> = types.iter().collect();
        let updated = self.map(&jobs, |plugin, ((subject, name), root)| {
            let mut root = Arc::clone(root);
            work(plugin, &TypeId { subject: *subject, name: name.clone() }, &mut root);
            root
        });
        for (root, updated_root) in types.values_mut().zip(updated) {
            *root = updated_root;
        }
    }

    /// Stops the processes, and adds up their tallies.
    pub fn finish(self) -> Tally {
        let mut total = Tally::default();
        for Plugin { tally, .. } in self.plugins {
            total.questions += tally.questions;
            total.answers += tally.answers;
            total.unplanned += tally.unplanned;
            total.given_up.extend(tally.given_up);
            total.start_failure = total.start_failure.or(tally.start_failure);
        }
        total
    }
}
