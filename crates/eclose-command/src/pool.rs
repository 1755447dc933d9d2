//! The workers of one program: starting points on them, and collecting what finishes.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};
use std::{io, mem, thread};

use eclose_core::{Error, Event, Origin, Outcome, Stop, Work};

use crate::answer::quote;
use crate::health::{Health, Incident};
use crate::hint::Hint;
use crate::log::with_log;
use crate::outage::OutageWatch;
use crate::pace::Pace;
use crate::per_point::PerPoint;
use crate::process::{Process, shell, was_killed};
use crate::trouble::Trouble;
use crate::worker::Worker;
use crate::{Activity, Options};

/// How often timeouts, exits and the interrupt flag are looked at.
const TICK: Duration = Duration::from_millis(10);
/// The same while a worker has closed its output, and its exit is due.
const EXIT_TICK: Duration = Duration::from_micros(500);

/// How long after sending a point we stay awake. Being woken takes longer than a quick answer.
const SPIN: Duration = Duration::from_micros(50);

/// A scheduler that ends a job signals its processes one by one, and an evaluation that it cut
/// short has not failed. So a failure is held back for as long as its evaluation took, up to this
/// time, in case our own end follows.
const LONGEST_HOLD: Duration = Duration::from_millis(250);
/// A crash is held back for at least this long, which is about what a restart costs anyway.
const SHORTEST_CRASH_HOLD: Duration = Duration::from_millis(30);

/// The time that a program has to exit by itself, at the end of its input or after TERM.
const EXIT_GRACE: Duration = Duration::from_secs(2);

pub(crate) struct Pool {
    pub(crate) command: String,
    /// It is set if the program is started for each point.
    pub(crate) per_point: Option<PerPoint>,
    pub(crate) options: Options,
    pub(crate) activity: Arc<Activity>,
    /// Why the run must end. Outcomes that came before it are still delivered.
    pub(crate) error: Option<Error>,
    /// Whether a wait has failed, so that the next one is the first of another run.
    has_stopped: bool,
    workers: Vec<Option<Worker>>,
    /// What each worker is doing.
    trials: Vec<Option<Trial>>,
    finished: VecDeque<(u64, Outcome)>,
    last_sent: Instant,
    next_inspection: Instant,
    health: Health,
    outage: OutageWatch,
    hint: Hint,
    pace: Pace,
}

struct Trial {
    id: u64,
    /// The line that the worker is sent.
    request: Vec<u8>,
    sent: Instant,
    origin: Origin,
    /// Whether a worker was already killed at this point. A second time, the point is to blame, as
    /// when it takes too much memory.
    was_killed: bool,
    /// A failure, and the time until which it is held back.
    held: Option<(Outcome, Instant)>,
    /// If set, the trial has failed, and `request` is a point that worked before.
    check: Option<Check>,
}

/// A check for an outage. The failure that prompted it waits, so that no run can end during one.
struct Check {
    failure: Outcome,
    tries_left: u64,
}

impl Pool {
    pub(crate) fn new(command: &str, per_point: Option<PerPoint>, options: Options) -> Self {
        Self {
            command: command.into(),
            activity: Arc::default(),
            error: None,
            has_stopped: false,
            workers: (0..options.workers).map(|_| None).collect(),
            trials: (0..options.workers).map(|_| None).collect(),
            options,
            finished: VecDeque::new(),
            last_sent: Instant::now(),
            next_inspection: Instant::now(),
            health: Health::new(per_point.is_none()),
            outage: OutageWatch::default(),
            pace: Pace::default(),
            hint: Hint::new(per_point.is_none()),
            per_point,
        }
    }

    /// Takes note of a point that had a value in an earlier run. The points that a kill cut short
    /// are often those that hang, and must not condemn the program.
    pub(crate) fn trust(&mut self, request: &[u8]) {
        self.health.saw_answer();
        self.outage.saw_working(request);
    }

    /// Gives a point to the worker that [`wait`](Self::wait) found free.
    pub(crate) fn start(&mut self, id: u64, request: Vec<u8>) {
        let slot = self.free_slot().expect("a point is only started on a free worker");
        let (sent, origin) = (Instant::now(), Origin::default());
        self.trials[slot] =
            Some(Trial { id, request, sent, origin, was_killed: false, held: None, check: None });
        self.activity.start();
        self.error = self.send(slot).err();
    }

    /// Waits for an outcome or, if there is work, for a free worker.
    pub(crate) fn wait(&mut self, work: Work) -> Result<Event, Stop> {
        if mem::take(&mut self.has_stopped) {
            self.error = None;
        }
        loop {
            if let Some((id, outcome)) = self.finished.pop_front() {
                return Ok(Event::Finished(id, outcome));
            }
            if self.options.is_interrupted() || self.error.is_some() {
                self.abandon();
                self.has_stopped = true;
                return Err(if self.error.is_some() { Stop::Aborted } else { Stop::Interrupted });
            }
            let has_work = match work {
                Work::Nothing => false,
                Work::Spare => self.pace.is_slow() || self.trials.iter().all(Option::is_none),
                Work::Awaited => true,
            };
            let can_start = has_work && self.free_slot().is_some();
            if !can_start {
                self.sleep();
            }
            let inspect = self.inspection_is_due();
            self.error = (0..self.trials.len()).try_for_each(|slot| self.poll(slot, inspect)).err();
            let has_news = !self.finished.is_empty() || self.error.is_some();
            if can_start && !has_news && self.health.is_trusted() {
                return Ok(Event::Free);
            }
        }
    }

    /// Kills the workers that are at work, whose answers would be taken for those of later points.
    pub(crate) fn abandon(&mut self) {
        let mut cancelled = Vec::new();
        for (trial, worker) in self.trials.iter_mut().zip(&mut self.workers) {
            if trial.take().is_some() {
                // A persistent worker would not see the end of its input in time, and is dropped.
                cancelled.extend(worker.take().filter(|worker| worker.transcript.is_some()));
                self.activity.finish();
            }
        }
        end_gently(cancelled);
        self.finished.clear();
        self.health.forgive();
    }

    /// Lets every worker end by itself, if it is quick about it.
    pub(crate) fn shut_down(&mut self) {
        self.abandon();
        end_gently(self.workers.iter_mut().filter_map(Option::take).collect());
    }

    fn free_slot(&self) -> Option<usize> {
        self.trials.iter().position(Option::is_none).filter(|_| self.health.is_trusted())
    }

    fn at_work(&self) -> impl Iterator<Item = &Worker> {
        let is_at_work = |trial: &Option<Trial>| trial.as_ref().is_some_and(|t| t.held.is_none());
        let pairs = self.workers.iter().zip(&self.trials);
        pairs.filter(move |(_, trial)| is_at_work(trial)).filter_map(|(worker, _)| worker.as_ref())
    }

    fn trial(&mut self, slot: usize) -> &mut Trial {
        self.trials[slot].as_mut().expect("the worker has a trial")
    }

    fn sleep(&self) {
        // Yielding to a slow program that fills the cores would lose our turn for milliseconds.
        if !self.pace.is_slow() && self.last_sent.elapsed() < SPIN {
            return thread::yield_now();
        }
        let limit = if self.at_work().any(Worker::is_exiting) { EXIT_TICK } else { TICK };
        let open = self.at_work().filter(|worker| !worker.is_exiting());
        Process::wait(open.map(|worker| &worker.process), limit);
    }

    fn inspection_is_due(&mut self) -> bool {
        let now = Instant::now();
        if now < self.next_inspection {
            return false;
        }
        self.next_inspection = now + TICK;
        let silent = self.at_work().find(|worker| self.hint.is_due(worker));
        if let Some(log) = silent.map(|worker| worker.log.lines()) {
            (self.options.note)(&self.hint.give(&log));
        }
        true
    }

    /// Sends a trial's request, to a new process if there is none.
    fn send(&mut self, slot: usize) -> Result<(), Error> {
        let mut worker = match self.workers[slot].take() {
            Some(worker) if self.per_point.is_none() => worker,
            _ => self.start_worker(slot).map_err(|error| {
                let cure = if slot > 0 { "; use fewer workers, or raise the limit" } else { "" };
                self.blame(&format!("cannot be started as worker {slot}: {error}{cure}"), &[])
            })?,
        };
        self.last_sent = Instant::now();
        let trial = self.trials[slot].as_mut().expect("the worker has a trial");
        worker.assign(if self.per_point.is_none() { &trial.request } else { &[] });
        if trial.check.is_none() {
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            (trial.sent, trial.origin.started, trial.origin.worker) =
                (self.last_sent, seconds(now), slot);
            trial.origin.folder = worker.transcript.as_ref().and_then(|all| all.kept_folder());
        }
        self.workers[slot] = Some(worker);
        Ok(())
    }

    fn start_worker(&mut self, slot: usize) -> io::Result<Worker> {
        let (Some(per_point), Some(trial)) = (&mut self.per_point, &self.trials[slot]) else {
            return Worker::start(shell(&self.command), None, slot, &self.options);
        };
        let (command, transcript) = per_point.prepare(&trial.request)?;
        Worker::start(command, Some(transcript), slot, &self.options)
    }

    /// Deals with whatever has become of one worker's trial.
    fn poll(&mut self, slot: usize, inspect: bool) -> Result<(), Error> {
        let Some(trial) = &mut self.trials[slot] else { return Ok(()) };
        if trial.held.is_some() {
            let due = trial.held.take_if(|(_, until)| Instant::now() >= *until);
            return due.map_or(Ok(()), |(failure, _)| self.conclude(slot, failure));
        }
        let Some(worker) = &mut self.workers[slot] else { return Ok(()) };
        let answer = if inspect { worker.inspect(self.options.timeout) } else { worker.answer() };
        if !matches!(answer, Ok(None)) && trial.check.is_none() {
            trial.origin.seconds = seconds(trial.sent.elapsed());
            self.pace.count(trial.origin.seconds);
        }
        match answer {
            Ok(None) => Ok(()),
            Ok(Some(outcome)) => {
                let waited = worker.waited();
                self.health.saw_answer();
                self.hint.saw_answer(waited);
                match outcome.failure() {
                    Some(_) => self.hold(slot, outcome, waited),
                    None => self.conclude(slot, outcome),
                }
            }
            Err(trouble) => self.dismiss(slot, trouble),
        }
    }

    /// Kills a worker in trouble. Its point fails if it is to blame, and is otherwise sent again.
    fn dismiss(&mut self, slot: usize, trouble: Trouble) -> Result<(), Error> {
        let mut worker = self.workers[slot].take().expect("only a worker can be in trouble");
        if self.per_point.is_some() && matches!(trouble, Trouble::TimedOut(_)) {
            worker.ask_to_end();
            worker.wait_for_exit(Instant::now() + EXIT_GRACE);
        }
        let (is_unread, had_answered, waited) =
            (worker.left_its_point(), worker.has_answered, worker.waited());
        let log = worker.kill();
        if self.options.is_interrupted() {
            return Ok(());
        }
        if matches!(trouble, Trouble::Exited(Some(status)) if was_killed(status))
            && !mem::replace(&mut self.trial(slot).was_killed, true)
        {
            (self.options.note)(&format!("Worker {slot} was killed. Its point is asked again."));
            return self.send(slot);
        }
        let is_last = self.at_work().next().is_none();
        let incident = Incident { trouble, is_unread, had_answered, is_last };
        self.health.judge(&incident).map_err(|problem| self.blame(&problem, &log))?;
        if is_unread {
            return self.send(slot);
        }

        let last_words = log.last().map(|line| format!("; its last output: {}", quote(line)));
        let last_words = last_words.unwrap_or_default();
        match incident.trouble {
            crash @ Trouble::Exited(_) => {
                let failure = Outcome::failed(format!("{crash}{last_words}"));
                self.hold(slot, failure, waited.max(SHORTEST_CRASH_HOLD))
            }
            trouble => {
                if self.hint.may_explain_failure() {
                    (self.options.note)(&self.hint.give(&log));
                }
                let last_words = if let Trouble::TimedOut(_) = trouble { &last_words } else { "" };
                self.conclude(slot, Outcome::failed(format!("{trouble}{last_words}")))
            }
        }
    }

    fn hold(&mut self, slot: usize, failure: Outcome, time: Duration) -> Result<(), Error> {
        if time.is_zero() {
            return self.conclude(slot, failure);
        }
        self.trial(slot).held = Some((failure, Instant::now() + time.min(LONGEST_HOLD)));
        Ok(())
    }

    /// Finishes a trial, unless its failure calls for a check for an outage.
    fn conclude(&mut self, slot: usize, outcome: Outcome) -> Result<(), Error> {
        let is_checking = self.trials.iter().flatten().any(|trial| trial.check.is_some());
        let trial = self.trials[slot].as_mut().expect("the worker has a trial");
        if let Some(check) = trial.check.take() {
            return self.conclude_check(slot, check, &outcome);
        }
        if let Some(reason) = outcome.failure() {
            let folder = trial.origin.folder.as_ref().map(|name| format!(" in folder {name}"));
            let (point, folder) = (show(&trial.request), folder.unwrap_or_default());
            (self.options.note)(&format!("Failed at {point}{folder}: {reason}"));
        }
        self.outage.count(&trial.request, &outcome);
        let Some(worked) = self.outage.point_to_check().filter(|_| !is_checking) else {
            self.finish(slot, outcome);
            return Ok(());
        };
        (self.options.note)(&format!(
            "{} points in a row had no value, so one that worked is asked again.",
            self.outage.streak()
        ));
        trial.request = worked.to_vec();
        trial.check = Some(Check { failure: outcome, tries_left: self.outage.tries() });
        self.send(slot)
    }

    fn conclude_check(&mut self, slot: usize, check: Check, answer: &Outcome) -> Result<(), Error> {
        let trial = self.trials[slot].as_mut().expect("the worker has a trial");
        if answer.value().is_finite() {
            self.outage.saw_working(&trial.request);
            self.finish(slot, check.failure);
            return Ok(());
        }
        if check.tries_left > 1 {
            trial.check = Some(Check { tries_left: check.tries_left - 1, ..check });
            return self.send(slot);
        }
        let reason = answer.failure().map_or(format!("it answered {}", answer.value()), Into::into);
        let problem = format!(
            "has stopped working: it now fails at {}, where it had a value: {reason}",
            show(&trial.request)
        );
        let log = self.workers[slot].as_ref().map(|worker| worker.log.lines());
        Err(self.blame(&problem, &log.unwrap_or_default()))
    }

    fn finish(&mut self, slot: usize, outcome: Outcome) {
        self.finished.extend(
            self.trials[slot].take().map(|trial| (trial.id, outcome.with_origin(trial.origin))),
        );
        self.activity.finish();
    }

    fn blame(&self, problem: &str, log: &[String]) -> Error {
        Error::Objective(with_log(format!("the program `{}` {problem}", self.command), log))
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shut_down();
    }
}

/// To the microsecond, which keeps a journal's lines short.
fn seconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e6
}

fn end_gently(mut workers: Vec<Worker>) {
    let deadline = Instant::now() + EXIT_GRACE;
    workers.iter_mut().for_each(Worker::ask_to_end);
    for mut worker in workers {
        worker.wait_for_exit(deadline);
        worker.kill();
    }
}

/// A request's point, cut if it would flood a log. A journal holds it whole.
fn show(request: &[u8]) -> String {
    const MAX_BYTES: usize = 4_000;
    let mut point = String::from_utf8_lossy(request.trim_ascii_end()).into_owned();
    if point.len() > MAX_BYTES {
        point.replace_range(point.floor_char_boundary(MAX_BYTES).., "…");
    }
    point
}
