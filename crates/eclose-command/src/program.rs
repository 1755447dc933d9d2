//! The objective: it shares a batch among workers, and decides what each trouble means.

use std::time::{Duration, Instant};
use std::{mem, thread};

use eclose_core::{Error, Journal, JsonSpace, Objective, Outcome, Sink, Stop, check_range};

use crate::Options;
use crate::answer::quote;
use crate::errors::with_error_output;
use crate::process::{Process, was_told_to_end};
use crate::usage::Usage;
use crate::worker::{START_ALLOWANCE, Trouble, Worker};

const MAX_WORKERS: usize = 1024;

/// How often timeouts, exits and the interrupt flag are looked at.
const TICK: Duration = Duration::from_millis(10);

/// How long after sending a point we stay awake. Being woken takes longer than a quick answer.
const SPIN: Duration = Duration::from_micros(50);

/// The wait for the first answer after which the user gets [`FLUSH_HINT`].
const SILENCE: Duration = Duration::from_secs(3);
const FLUSH_HINT: &str = "The program must read one line at a time, and flush its standard \
                          output after each answer (in Python: print(value, flush=True)).";

/// The failures before the first answer after which the program is taken to be broken. They are
/// many, so that a program that fails in most of the space still gets its chance.
const MAX_STRIKES: u32 = 30;
/// A timeout is slow, so it counts as several. So does ending before reading a point.
const TIMEOUT_STRIKES: u32 = 3;
const UNREAD_STRIKES: u32 = 10;

/// The time that an idle program has to exit by itself at the end of its input.
const EXIT_GRACE: Duration = Duration::from_secs(2);

/// How long our own copy of a signal that ended a worker may take to set the interrupt flag.
const SIGNAL_DELAY: Duration = Duration::from_secs(2);

/// An outside program, as an [`Objective`] on bits, reals or named variables.
///
/// Workers start when a batch first needs them. They end, with every process that they started,
/// when this is dropped.
pub struct Program {
    command: String,
    options: Options,
    workers: Vec<Option<Worker>>,
    request: Vec<u8>,
    last_sent: Instant,
    next_inspection: Instant,
    usage: Usage,
    /// Whether it has ever answered, in this run or in the one that this resumes.
    has_answered: bool,
    failures_in_a_row: usize,
    may_hint: bool,
    /// Evidence since the last answer that the program is broken.
    strikes: u32,
    error: Option<Error>,
}

impl Program {
    /// Prepares to run `command` with the system's shell.
    pub fn new(command: &str, options: Options) -> Result<Self, Error> {
        check_range("workers", options.workers, 1..=MAX_WORKERS)?;
        if command.trim().is_empty() {
            return Err(Error::parameter("command", "is empty"));
        }
        if options.timeout == Some(Duration::ZERO) {
            return Err(Error::parameter("timeout", "must be above 0"));
        }
        Ok(Self {
            command: command.into(),
            workers: (0..options.workers).map(|_| None).collect(),
            options,
            request: Vec::new(),
            last_sent: Instant::now(),
            next_inspection: Instant::now(),
            usage: Usage::default(),
            has_answered: false,
            failures_in_a_row: 0,
            may_hint: true,
            strikes: 0,
            error: None,
        })
    }

    fn share<S: JsonSpace>(
        &mut self,
        space: &S,
        points: &[S::Gene],
        sink: &mut Sink<'_>,
    ) -> Result<(), Stop> {
        let width = space.width();
        let point = |index: usize| &points[index * width..][..width];
        let mut waiting = 0..points.len() / width;
        let slots = self.workers.len().min(waiting.len());
        if let Some(advice) = self.usage.count(waiting.len(), self.workers.len()) {
            (self.options.note)(&advice);
        }
        let mut result = Ok(());
        loop {
            if self.options.is_interrupted() {
                return Err(Stop::Interrupted);
            }
            for slot in 0..slots {
                if result.is_ok()
                    && self.strikes < MAX_STRIKES
                    && self.task_of(slot).is_none()
                    && let Some(index) = waiting.next()
                {
                    self.assign(slot, index, space, point(index))?;
                }
            }
            let mut busy =
                self.workers[..slots].iter().flatten().filter(|w| w.task.is_some()).peekable();
            if busy.peek().is_none() {
                return result;
            }
            if self.last_sent.elapsed() < SPIN {
                thread::yield_now();
            } else {
                Process::wait(busy.map(|worker| &worker.process), TICK);
            }
            let inspect = self.inspection_is_due();
            for slot in 0..slots {
                let Some(index) = self.task_of(slot) else { continue };
                let show = || space.point_text(point(index));
                if let Some(outcome) = self.collect(slot, inspect, &show)? {
                    result = result.and(sink(index, outcome));
                } else if self.task_of(slot).is_none() {
                    self.assign(slot, index, space, point(index))?;
                }
            }
        }
    }

    fn task_of(&self, slot: usize) -> Option<usize> {
        Some(self.workers[slot].as_ref()?.task.as_ref()?.index)
    }

    fn assign<S: JsonSpace>(
        &mut self,
        slot: usize,
        index: usize,
        space: &S,
        genes: &[S::Gene],
    ) -> Result<(), Stop> {
        let worker = match &mut self.workers[slot] {
            Some(worker) => worker,
            vacant => match Worker::start(&self.command, slot, &self.options) {
                Ok(worker) => vacant.insert(worker),
                Err(error) => {
                    let cure =
                        if slot > 0 { "; use fewer workers, or raise the limit" } else { "" };
                    let problem = format!("cannot be started as worker {slot}: {error}{cure}");
                    return Err(self.abort(&problem, &[]));
                }
            },
        };
        self.request.clear();
        space.write_point(genes, &mut self.request);
        self.request.push(b'\n');
        worker.assign(index, &self.request);
        self.last_sent = Instant::now();
        Ok(())
    }

    fn inspection_is_due(&mut self) -> bool {
        let now = Instant::now();
        if now < self.next_inspection {
            return false;
        }
        self.next_inspection = now + TICK;
        let is_silent = |worker: &&Worker| worker.task.as_ref().is_some_and(|t| t.waited > SILENCE);
        if self.may_hint
            && let Some(worker) = self.workers.iter().flatten().find(is_silent)
        {
            self.hint(&worker.errors.lines());
        }
        true
    }

    fn hint(&mut self, errors: &[String]) {
        if mem::take(&mut self.may_hint) {
            let hint = format!("No answer yet, which is fine if it is slow. {FLUSH_HINT}");
            (self.options.note)(&with_error_output(hint, errors));
        }
    }

    /// The outcome of a worker's task, if it has one. If it has none and the worker is gone, the
    /// point must be sent again.
    fn collect(
        &mut self,
        slot: usize,
        inspect: bool,
        point: &dyn Fn() -> String,
    ) -> Result<Option<Outcome>, Stop> {
        let Some(worker) = &mut self.workers[slot] else { return Ok(None) };
        let outcome =
            match if inspect { worker.inspect(self.options.timeout) } else { worker.answer() } {
                Ok(None) => None,
                Ok(Some(outcome)) => {
                    worker.task = None;
                    (self.has_answered, self.may_hint, self.strikes) = (true, false, 0);
                    Some(outcome)
                }
                Err(trouble) => self.dismiss(slot, &trouble)?,
            };
        Ok(outcome.inspect(|outcome| self.log(outcome, point)))
    }

    fn log(&mut self, outcome: &Outcome, point: &dyn Fn() -> String) {
        let Some(reason) = outcome.failure() else {
            self.failures_in_a_row = 0;
            return;
        };
        (self.options.note)(&format!("Failed at {}: {reason}", shorten(point())));
        self.failures_in_a_row += 1;
        if self.has_answered && self.failures_in_a_row.is_multiple_of(Journal::OUTAGE) {
            (self.options.note)(&format!(
                "The last {} points all failed. If the program has broken, stop the run and mend \
                 it: a run that resumes from a journal asks for them again.",
                self.failures_in_a_row
            ));
        }
    }

    /// Kills a worker in trouble, and returns a failure if its point is to blame.
    fn dismiss(&mut self, slot: usize, trouble: &Trouble) -> Result<Option<Outcome>, Stop> {
        let Some(worker) = self.workers[slot].take() else { return Ok(None) };
        let unread = worker.left_its_point() && !matches!(trouble, Trouble::WrongAnswer(_));
        let was_working = worker.has_answered;
        let errors = worker.kill();
        // A scheduler signals every process of a job. An evaluation that it cut short has not failed.
        if matches!(trouble, Trouble::Exited(Some(status)) if was_told_to_end(*status))
            && self.options.interrupt.is_some()
        {
            let deadline = Instant::now() + SIGNAL_DELAY;
            while !self.options.is_interrupted() && Instant::now() < deadline {
                thread::sleep(TICK);
            }
        }
        if self.options.is_interrupted() {
            return Err(Stop::Interrupted);
        }

        let what = trouble.describe();
        self.strikes += match trouble {
            Trouble::OutOfStep(_) => {
                let problem = format!(
                    "must print exactly one line for each point, but {what}. It must read the \
                     point from standard input, and print all else to standard error. Values so \
                     far may belong to other points, so do not resume from a journal of them."
                );
                return Err(self.abort(&problem, &errors));
            }
            // It may be a program that answers one point and exits.
            _ if unread && was_working => 0,
            Trouble::TimedOut(_) if unread => MAX_STRIKES,
            _ if unread => UNREAD_STRIKES,
            _ if self.has_answered => 0,
            Trouble::TimedOut(_) => {
                self.hint(&errors);
                TIMEOUT_STRIKES
            }
            _ => 1,
        };
        // Failures can come much sooner than answers, so the points under way get their chance.
        let is_last = self.workers.iter().flatten().all(|worker| worker.task.is_none());
        if self.strikes >= MAX_STRIKES && (unread || is_last) {
            let problem = match trouble {
                Trouble::TimedOut(limit) if unread => format!(
                    "did not read its point within {} s; if it is slow to start, raise the timeout",
                    (*limit + START_ALLOWANCE).as_secs_f64()
                ),
                _ if unread => format!("never read a point from its standard input: {what}"),
                Trouble::TimedOut(_) => format!("never answered: {what}. {FLUSH_HINT}"),
                Trouble::WrongAnswer(_) => format!("never gave a value: {what}"),
                _ => format!("never answered: {what}"),
            };
            return Err(self.abort(&problem, &errors));
        }
        let last_words =
            errors.last().map(|line| format!("; its last error output: {}", quote(line)));
        Ok((!unread).then(|| Outcome::failed(what + &last_words.unwrap_or_default())))
    }

    fn abort(&mut self, problem: &str, errors: &[String]) -> Stop {
        let message = format!("the program `{}` {problem}", self.command);
        self.error = Some(Error::Objective(with_error_output(message, errors)));
        Stop::Aborted
    }
}

/// Cuts a point that would flood a log. A journal holds it whole.
fn shorten(mut point: String) -> String {
    const MAX_BYTES: usize = 4_000;
    if point.len() > MAX_BYTES {
        point.replace_range(point.floor_char_boundary(MAX_BYTES).., "…");
    }
    point
}

impl<S: JsonSpace> Objective<S> for Program {
    fn evaluate(&mut self, space: &S, genes: &[S::Gene]) -> Result<Outcome, Stop> {
        let mut answer = None;
        let result = self.evaluate_batch(space, genes, &mut |_, outcome| {
            answer = Some(outcome);
            Ok(())
        });
        // An answer counts even if an interrupt came right after it.
        answer.ok_or(result.err().unwrap_or(Stop::Aborted))
    }

    fn evaluate_batch(
        &mut self,
        space: &S,
        points: &[S::Gene],
        sink: &mut Sink<'_>,
    ) -> Result<(), Stop> {
        self.error = None;
        self.share(space, points, sink).inspect_err(|_| {
            // Their answers would be taken for those of a later batch.
            for slot in &mut self.workers {
                slot.take_if(|worker| worker.task.is_some());
            }
            self.strikes = 0;
        })
    }

    /// The points that a kill cut short are often those that hang, and must not condemn it.
    fn resume(&mut self) {
        self.has_answered = true;
    }

    fn error(&self) -> Option<Error> {
        self.error.clone()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let deadline = Instant::now() + EXIT_GRACE;
        self.workers.iter_mut().flatten().for_each(|worker| worker.process.close_input());
        for mut worker in self.workers.drain(..).flatten() {
            worker.wait_for_exit(deadline);
            worker.kill();
        }
    }
}
