//! One copy of the program, and the point that it is working on.

use std::process::ExitStatus;
use std::time::{Duration, Instant};
use std::{io, mem, thread};

use eclose_core::Outcome;

use crate::Options;
use crate::answer::{quote, read_answer};
use crate::errors::ErrorOutput;
use crate::process::{Process, shell};

/// The longest answer.
const MAX_ANSWER_BYTES: usize = 16 << 20;

/// The time beyond the timeout that a program has to start and to read its point.
pub(crate) const START_ALLOWANCE: Duration = Duration::from_secs(10);

/// The time that a program has to exit once it has closed its output.
const EXIT_ALLOWANCE: Duration = Duration::from_secs(2);

/// A longer gap between two inspections means that the job was suspended, or the machine stalled.
/// The rest of it does not count against the program.
const LONGEST_GAP: Duration = Duration::from_millis(100);

pub(crate) struct Worker {
    pub(crate) process: Process,
    pub(crate) errors: ErrorOutput,
    output: Vec<u8>,
    /// The bytes of `output` that are known to hold no line break.
    scanned: usize,
    pub(crate) task: Option<Task>,
    pub(crate) has_answered: bool,
}

pub(crate) struct Task {
    /// The point's place in its batch.
    pub(crate) index: usize,
    bytes: usize,
    is_read: bool,
    /// The time since the point was read or, until then, since it was sent.
    pub(crate) waited: Duration,
    inspected: Instant,
}

/// Why a worker has no answer, and must be restarted.
pub(crate) enum Trouble {
    Exited(Option<ExitStatus>),
    TimedOut(Duration),
    WrongAnswer(String),
    /// Answers no longer pair with points.
    OutOfStep(String),
}

impl Trouble {
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Exited(Some(status)) => format!("it ended ({status})"),
            Self::Exited(None) => "it closed its output".into(),
            Self::TimedOut(limit) => format!("it timed out after {} s", limit.as_secs_f64()),
            Self::WrongAnswer(problem) | Self::OutOfStep(problem) => problem.clone(),
        }
    }
}

impl Worker {
    pub(crate) fn start(line: &str, number: usize, options: &Options) -> io::Result<Self> {
        let mut command = shell(line);
        if let Some(directory) = &options.directory {
            command.current_dir(directory);
        }
        let (errors, stderr) = io::pipe()?;
        command.env("ECLOSE_WORKER", number.to_string()).stderr(stderr);
        Ok(Self {
            errors: ErrorOutput::drain(errors, options.show_stderr.then(|| options.note.clone()))?,
            process: Process::start(command)?,
            output: Vec::new(),
            scanned: 0,
            task: None,
            has_answered: false,
        })
    }

    pub(crate) fn assign(&mut self, index: usize, request: &[u8]) {
        self.process.send(request);
        let (bytes, inspected) = (request.len(), Instant::now());
        self.task = Some(Task { index, bytes, is_read: false, waited: Duration::ZERO, inspected });
    }

    /// The answer to the task, if it has come. It does not wait.
    pub(crate) fn answer(&mut self) -> Result<Option<Outcome>, Trouble> {
        let is_open = self.process.receive(&mut self.output);
        while let Some(length) = self.output[self.scanned..].iter().position(|&b| b == b'\n') {
            let end = self.scanned + length + 1;
            if !self.output[..end].trim_ascii().is_empty() {
                return self.take_answer(end).map(Some);
            }
            self.output.drain(..end);
            self.scanned = 0;
        }
        self.scanned = self.output.len();
        if self.output.len() > MAX_ANSWER_BYTES {
            return Err(Trouble::WrongAnswer("it printed a line of over 16 MiB".into()));
        }
        if is_open {
            return Ok(None);
        }
        let status = self.wait_for_exit(Instant::now() + EXIT_ALLOWANCE);
        // A program that ends well needs no last line break. After a crash, digits may be missing.
        if status.is_some_and(|status| status.success()) && !self.output.trim_ascii().is_empty() {
            return self.take_answer(self.output.len()).map(Some);
        }
        Err(Trouble::Exited(status))
    }

    /// Like [`answer`](Self::answer), and it also looks for what no pipe reports: a timeout, or an
    /// exit that left a child holding the output open.
    pub(crate) fn inspect(
        &mut self,
        timeout: Option<Duration>,
    ) -> Result<Option<Outcome>, Trouble> {
        let (status, now) = (self.process.exit_status(), Instant::now());
        loop {
            let before = self.output.len();
            if let Some(outcome) = self.answer()? {
                return Ok(Some(outcome));
            }
            if self.output.len() <= before {
                break;
            }
        }
        if status.is_some() {
            return Err(Trouble::Exited(status));
        }
        let is_read = !self.left_its_point();
        let Some(task) = &mut self.task else { return Ok(None) };
        task.waited += (now - mem::replace(&mut task.inspected, now)).min(LONGEST_GAP);
        if is_read && !task.is_read {
            (task.is_read, task.waited) = (true, Duration::ZERO);
        }
        let allowance = if task.is_read { Duration::ZERO } else { START_ALLOWANCE };
        match timeout {
            Some(limit) if task.waited.saturating_sub(allowance) > limit => {
                Err(Trouble::TimedOut(limit))
            }
            _ => Ok(None),
        }
    }

    /// Whether the program is known to have read nothing of its point.
    pub(crate) fn left_its_point(&self) -> bool {
        self.process
            .unread()
            .zip(self.task.as_ref())
            .is_some_and(|(unread, task)| unread >= task.bytes)
    }

    pub(crate) fn wait_for_exit(&mut self, deadline: Instant) -> Option<ExitStatus> {
        let mut pause = Duration::from_micros(100);
        while self.process.exit_status().is_none() && Instant::now() < deadline {
            thread::sleep(pause);
            pause = (pause * 2).min(Duration::from_millis(10));
        }
        self.process.exit_status()
    }

    /// Kills the program, and returns the end of its error output.
    pub(crate) fn kill(self) -> Vec<String> {
        drop(self.process);
        self.errors.finish()
    }

    fn take_answer(&mut self, end: usize) -> Result<Outcome, Trouble> {
        let (line, rest) = self.output.split_at(end);
        let (line, rest) = (String::from_utf8_lossy(line), rest.trim_ascii());
        let outcome = read_answer(&line).map_err(Trouble::WrongAnswer)?;
        if !rest.is_empty() {
            let (line, rest) = (quote(line.trim()), quote(&String::from_utf8_lossy(rest)));
            return Err(Trouble::OutOfStep(format!("it printed {rest} after its answer {line}")));
        }
        if self.left_its_point() {
            let line = quote(line.trim());
            return Err(Trouble::OutOfStep(format!("it printed {line} before reading its point")));
        }
        self.output.clear();
        self.scanned = 0;
        self.has_answered = true;
        Ok(outcome)
    }
}
