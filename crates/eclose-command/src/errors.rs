//! A program's error output, of which only the end is kept.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use crate::Note;

const KEPT_LINES: usize = 20;
const LINE_BYTES: u64 = 400;

/// How long to wait for the end of the output, which a process that escaped can hold open.
const PATIENCE: Duration = Duration::from_secs(1);

/// Reads error output as it comes, so that the program never blocks on it.
pub(crate) struct ErrorOutput {
    lines: Arc<Mutex<VecDeque<String>>>,
    ended: Receiver<()>,
}

impl ErrorOutput {
    pub(crate) fn drain(pipe: impl Read + Send + 'static, echo: Option<Note>) -> io::Result<Self> {
        let lines = Arc::new(Mutex::new(VecDeque::new()));
        let kept = Arc::clone(&lines);
        let (end, ended) = channel();
        thread::Builder::new().spawn(move || {
            let (mut pipe, mut line) = (BufReader::new(pipe), Vec::new());
            while pipe.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|n| n > 0) {
                let text = String::from_utf8_lossy(&line).trim_end().to_owned();
                line.clear();
                echo.iter().for_each(|echo| echo(&text));
                let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
                if kept.len() == KEPT_LINES {
                    kept.pop_front();
                }
                kept.push_back(text);
            }
            _ = end.send(());
        })?;
        Ok(Self { lines, ended })
    }

    /// The last lines so far.
    pub(crate) fn lines(&self) -> Vec<String> {
        let lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        lines.iter().filter(|line| !line.is_empty()).cloned().collect()
    }

    /// The last lines of a program that has ended.
    pub(crate) fn finish(self) -> Vec<String> {
        _ = self.ended.recv_timeout(PATIENCE);
        self.lines()
    }
}

/// A message, and below it the lines of error output, if there are any.
pub(crate) fn with_error_output(message: String, lines: &[String]) -> String {
    if lines.is_empty() {
        return message;
    }
    format!("{message}\nThe end of its error output:\n  {}", lines.join("\n  "))
}
