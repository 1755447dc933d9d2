//! A program's log, of which only the end is kept: its error output, and any lines of its standard
//! output that are no answer.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use crate::Note;

const KEPT_LINES: usize = 20;
const LINE_BYTES: usize = 400;
/// A longer line of error output is read in pieces.
const READ_BYTES: u64 = 1 << 16;

/// How long to wait for the end of the output, which a process that escaped can hold open.
const PATIENCE: Duration = Duration::from_secs(1);

/// Reads error output as it comes, so that the program never blocks on it.
pub(crate) struct Log {
    tail: Arc<Tail>,
    ended: Receiver<()>,
}

struct Tail {
    lines: Mutex<VecDeque<String>>,
    echo: Option<Note>,
}

impl Tail {
    fn push(&self, line: &str) {
        self.echo.iter().for_each(|echo| echo(line));
        let mut lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        if lines.len() == KEPT_LINES {
            lines.pop_front();
        }
        lines.push_back(line[..line.floor_char_boundary(LINE_BYTES)].to_owned());
    }
}

impl Log {
    /// Each line of `pipe` also goes to `copy`, and each line of the log to `echo`.
    pub(crate) fn drain(
        pipe: impl Read + Send + 'static,
        copy: impl Fn(&str) + Send + 'static,
        echo: Option<Note>,
    ) -> io::Result<Self> {
        let tail = Arc::new(Tail { lines: Mutex::default(), echo });
        let kept = Arc::clone(&tail);
        let (end, ended) = channel();
        thread::Builder::new().spawn(move || {
            let (mut pipe, mut line) = (BufReader::new(pipe), Vec::new());
            while pipe.by_ref().take(READ_BYTES).read_until(b'\n', &mut line).is_ok_and(|n| n > 0) {
                let text = String::from_utf8_lossy(&line);
                copy(text.trim_end());
                kept.push(text.trim_end());
                line.clear();
            }
            _ = end.send(());
        })?;
        Ok(Self { tail, ended })
    }

    /// Adds a line of standard output.
    pub(crate) fn push(&self, line: &str) {
        self.tail.push(line);
    }

    /// The last lines so far.
    pub(crate) fn lines(&self) -> Vec<String> {
        let lines = self.tail.lines.lock().unwrap_or_else(PoisonError::into_inner);
        lines.iter().filter(|line| !line.is_empty()).cloned().collect()
    }

    /// Waits until all the error output of a program that has ended is read.
    pub(crate) fn wait_for_end(&self) {
        _ = self.ended.recv_timeout(PATIENCE);
    }
}

/// A message, and below it the lines of a log, if there are any.
pub(crate) fn with_log(message: String, lines: &[String]) -> String {
    if lines.is_empty() {
        return message;
    }
    format!("{message}\nThe end of its log:\n  {}", lines.join("\n  "))
}
