//! One copy of the program, and the point that it is working on.

use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, mem, thread};

use eclose_core::Outcome;

use crate::Options;
use crate::answer::{explain, quote, read_answer, visible};
use crate::log::Log;
use crate::per_point::Transcript;
use crate::process::Process;
use crate::trouble::Trouble;

/// The longest line of output.
const MAX_LINE_BYTES: usize = 16 << 20;

/// The most reads of one worker's output in a row, so that a flood of log holds up no other.
const MAX_READS: usize = 512;

/// The time beyond the timeout that a program has to start and to read its point.
pub(crate) const START_ALLOWANCE: Duration = Duration::from_secs(10);

/// The time that a program has to exit once it has closed its output.
const EXIT_ALLOWANCE: Duration = Duration::from_secs(5);

/// A longer gap between two inspections means that the job was suspended, or the machine stalled.
/// The rest of it does not count against the program.
const LONGEST_GAP: Duration = Duration::from_millis(100);

/// How often we look whether a program that has printed only log waits for its next point.
const DEADLOCK_INTERVAL: Duration = Duration::from_millis(50);

pub(crate) struct Worker {
    pub(crate) process: Process,
    pub(crate) log: Log,
    output: Vec<u8>,
    /// The bytes of `output` that are known to hold no line break.
    scanned: usize,
    task: Task,
    pub(crate) has_answered: bool,
    /// It is set for a program that was started for one point, whose exit is its answer.
    pub(crate) transcript: Option<Transcript>,
}

/// What is known of the work on the latest point.
struct Task {
    bytes: usize,
    is_read: bool,
    /// The time since the point was read or, until then, since it was sent.
    waited: Duration,
    inspected: Instant,
    /// The value of `waited` when the output closed.
    closed: Option<Duration>,
    last_log: Option<String>,
    next_deadlock_check: Duration,
    seemed_deadlocked: bool,
}

impl Task {
    fn new(bytes: usize) -> Self {
        Self {
            bytes,
            is_read: false,
            waited: Duration::ZERO,
            inspected: Instant::now(),
            closed: None,
            last_log: None,
            next_deadlock_check: DEADLOCK_INTERVAL,
            seemed_deadlocked: false,
        }
    }
}

impl Worker {
    pub(crate) fn start(
        mut command: Command,
        transcript: Option<Transcript>,
        number: usize,
        options: &Options,
    ) -> io::Result<Self> {
        if let Some(directory) = &options.directory {
            command.current_dir(directory);
        }
        let (errors, stderr) = io::pipe()?;
        command.env("ECLOSE_WORKER", number.to_string()).stderr(stderr);
        let copy = transcript.as_ref().map(|transcript| Arc::clone(&transcript.errors));
        let copy = move |line: &str| copy.iter().for_each(|copy| copy.push(line));
        Ok(Self {
            log: Log::drain(errors, copy, options.show_stderr.then(|| options.note.clone()))?,
            process: Process::start(command)?,
            output: Vec::new(),
            scanned: 0,
            task: Task::new(0),
            has_answered: false,
            transcript,
        })
    }

    pub(crate) fn assign(&mut self, request: &[u8]) {
        self.process.send(request);
        self.task = Task::new(request.len());
    }

    /// How long it has worked on its point.
    pub(crate) fn waited(&self) -> Duration {
        self.task.waited
    }

    /// Whether it has printed a line that is no answer since it got its point.
    pub(crate) fn has_logged(&self) -> bool {
        self.task.last_log.is_some()
    }

    /// Whether its output has closed, so that only its exit is left to wait for.
    pub(crate) fn is_exiting(&self) -> bool {
        self.task.closed.is_some()
    }

    /// The answer to its point, if it has come. It does not wait.
    pub(crate) fn answer(&mut self) -> Result<Option<Outcome>, Trouble> {
        for _ in 0..MAX_READS {
            let before = self.output.len();
            let is_open = self.process.receive(&mut self.output);
            let has_grown = self.output.len() > before;
            if let Some(outcome) = self.take_answer()? {
                return Ok(Some(outcome));
            }
            if !is_open {
                self.task.closed.get_or_insert(self.task.waited);
                return self.process.exit_status().map_or(Ok(None), |status| self.ended(status));
            }
            if !has_grown {
                break;
            }
        }
        Ok(None)
    }

    /// Like [`answer`](Self::answer), and it also looks for what no pipe reports: a timeout, a
    /// deadlock, or an exit that left another process holding the output open.
    pub(crate) fn inspect(
        &mut self,
        timeout: Option<Duration>,
    ) -> Result<Option<Outcome>, Trouble> {
        // These come first, so that all that the program printed until then is read below.
        let (status, is_deadlocked) = (self.process.exit_status(), self.is_deadlocked());
        if let Some(outcome) = self.answer()? {
            return Ok(Some(outcome));
        }
        if let Some(status) = status {
            return self.ended(status);
        }
        let (is_read, now, task) = (!self.left_its_point(), Instant::now(), &mut self.task);
        if let Some(line) = task.last_log.as_ref().filter(|_| is_deadlocked) {
            return Err(explain(line));
        }
        task.waited += (now - mem::replace(&mut task.inspected, now)).min(LONGEST_GAP);
        if is_read && !task.is_read {
            (task.is_read, task.waited) = (true, Duration::ZERO);
        }
        let allowance = if task.is_read { Duration::ZERO } else { START_ALLOWANCE };
        match (task.closed, timeout) {
            (Some(closed), _) if task.waited > closed + EXIT_ALLOWANCE => {
                Err(Trouble::Exited(None))
            }
            (None, Some(limit)) if task.waited.saturating_sub(allowance) > limit => {
                Err(Trouble::TimedOut(limit))
            }
            _ => Ok(None),
        }
    }

    /// Whether it printed only log, and was twice in a row seen to wait for its next point. One
    /// look could catch a thread that is waking another.
    fn is_deadlocked(&mut self) -> bool {
        let task = &mut self.task;
        if !task.is_read || task.last_log.is_none() || task.waited < task.next_deadlock_check {
            return false;
        }
        task.next_deadlock_check = task.waited + DEADLOCK_INTERVAL;
        let seems_deadlocked = self.process.waits_for_input();
        mem::replace(&mut task.seemed_deadlocked, seems_deadlocked) && seems_deadlocked
    }

    /// Whether the program is known to have read nothing of its point.
    pub(crate) fn left_its_point(&self) -> bool {
        self.transcript.is_none()
            && self.process.unread().is_some_and(|unread| unread >= self.task.bytes)
    }

    /// Tells the program that its work is over. One that was started for a point is sent TERM, so
    /// that a launcher such as `srun` can cancel what it has started elsewhere.
    pub(crate) fn ask_to_end(&mut self) {
        self.process.close_input();
        if self.transcript.is_some() && self.process.exit_status().is_none() {
            self.process.terminate();
        }
    }

    pub(crate) fn wait_for_exit(&mut self, deadline: Instant) {
        let mut pause = Duration::from_micros(100);
        loop {
            // Its last lines of log must not block it.
            let is_open = self.process.receive(&mut Vec::new());
            // TERM ends a shell at once, and the command in it later.
            let is_cleaning_up = is_open && self.transcript.is_some();
            if self.process.exit_status().is_some() && !is_cleaning_up || Instant::now() >= deadline
            {
                return;
            }
            thread::sleep(pause);
            pause = (pause * 2).min(Duration::from_millis(10));
        }
    }

    /// Kills the program, and returns the end of its log.
    pub(crate) fn kill(self) -> Vec<String> {
        drop(self.process);
        self.log.wait_for_end();
        self.log.lines()
    }

    /// The last chance of a program that has exited, and all of whose output has been read.
    fn ended(&mut self, status: ExitStatus) -> Result<Option<Outcome>, Trouble> {
        // A program that ends well needs no last line break. After a crash, digits may be missing.
        if status.success() {
            self.output.push(b'\n');
            if let Some(outcome) = self.take_answer()? {
                return Ok(Some(outcome));
            }
            if let Some(transcript) = &self.transcript {
                self.process.kill();
                self.log.wait_for_end();
                return transcript.outcome().map(Some);
            }
            if let Some(line) = self.task.last_log.as_ref().filter(|_| !self.left_its_point()) {
                return Err(explain(line));
            }
        }
        Err(Trouble::Exited(Some(status)))
    }

    /// Takes all whole lines from the output. At most one may be an answer, and the rest are log.
    fn take_answer(&mut self) -> Result<Option<Outcome>, Trouble> {
        let last_break = self.output[self.scanned..].iter().rposition(|&byte| byte == b'\n');
        let whole_lines = last_break.map_or(0, |position| self.scanned + position + 1);
        let text = String::from_utf8_lossy(&self.output[..whole_lines]);
        let mut answer = None;
        for line in text.lines() {
            if let Some(transcript) = &self.transcript {
                transcript.output.push(line);
                self.log.push(visible(line));
                continue;
            }
            let line = visible(line);
            if line.is_empty() {
                continue;
            }
            match (read_answer(line)?, &answer) {
                (None, _) => {
                    self.log.push(line);
                    self.task.last_log = Some(line.to_owned());
                }
                (Some(_), Some((first, _))) => {
                    let [line, first] = [line, *first].map(quote);
                    return Err(Trouble::OutOfStep(format!(
                        "it printed {line} after its answer {first}"
                    )));
                }
                (Some(_), None) if self.left_its_point() => {
                    let line = quote(line);
                    return Err(Trouble::OutOfStep(format!(
                        "it printed {line} before reading its point"
                    )));
                }
                (Some(outcome), None) => answer = Some((line, outcome)),
            }
        }
        let answer = answer.map(|(_, outcome)| outcome);
        self.output.drain(..whole_lines);
        self.scanned = self.output.len();
        if self.output.len() > MAX_LINE_BYTES {
            return Err(Trouble::NoAnswer("it printed a line of over 16 MiB".into()));
        }
        self.has_answered |= answer.is_some();
        Ok(answer)
    }
}
