//! Judging whether a worker's trouble is the fault of its point, or of the program as a whole.

use crate::trouble::Trouble;
use crate::worker::START_ALLOWANCE;

pub(crate) const FLUSH_HINT: &str = "The program must read one line at a time, and flush its \
    standard output after each answer (in Python: print(value, flush=True)).";

/// The failures before the first answer after which the program is taken to be broken. They are
/// many, so that a program that crashes in most of the space still gets its chance.
const MAX_STRIKES: u32 = 30;
/// A timeout or a whole evaluation with no answer is slow, so it counts as several failures.
const SLOW_STRIKES: u32 = 3;
/// No point can be the cause of ending before it is read.
const UNREAD_STRIKES: u32 = 10;

/// What was seen of a worker in trouble.
pub(crate) struct Incident {
    pub(crate) trouble: Trouble,
    /// It had read nothing of its point.
    pub(crate) is_unread: bool,
    /// This process had answered other points.
    pub(crate) had_answered: bool,
    /// No other worker is at work.
    pub(crate) is_last: bool,
}

pub(crate) struct Health {
    /// Whether it stays running between points, and so must flush.
    is_persistent: bool,
    /// Whether it has ever answered, in this run or in the one that this resumes.
    has_answered: bool,
    /// Evidence since the last answer that the program is broken.
    strikes: u32,
}

impl Health {
    pub(crate) fn new(is_persistent: bool) -> Self {
        Self { is_persistent, has_answered: false, strikes: 0 }
    }

    pub(crate) fn saw_answer(&mut self) {
        (self.has_answered, self.strikes) = (true, 0);
    }

    pub(crate) fn forgive(&mut self) {
        self.strikes = 0;
    }

    /// Whether further points may be started.
    pub(crate) fn is_trusted(&self) -> bool {
        self.strikes < MAX_STRIKES
    }

    /// Fails, with words that follow the program's name, if the run must end.
    pub(crate) fn judge(&mut self, incident: &Incident) -> Result<(), String> {
        let &Incident { ref trouble, is_unread, had_answered, is_last } = incident;
        self.strikes += match trouble {
            Trouble::OutOfStep(_) => {
                return Err(format!(
                    "must print exactly one answer for each point, but {trouble}. It must read the \
                     point from standard input, and print other numbers to standard error. Values \
                     so far may belong to other points, so do not resume from a journal of them."
                ));
            }
            Trouble::WrongKey(_) => return Err(format!("cannot be understood: {trouble}")),
            Trouble::Malformed(_) if !self.has_answered => {
                return Err(format!("cannot be understood: {trouble}"));
            }
            // It may be a program that answers one point and exits.
            _ if is_unread && had_answered => 0,
            Trouble::TimedOut(_) if is_unread => MAX_STRIKES,
            _ if is_unread => UNREAD_STRIKES,
            _ if self.has_answered => 0,
            Trouble::TimedOut(_) | Trouble::NoAnswer(_) => SLOW_STRIKES,
            _ => 1,
        };
        // Failures can come much sooner than answers, so the points under way get their chance.
        if self.is_trusted() || !(is_unread || is_last) {
            return Ok(());
        }
        Err(match trouble {
            Trouble::TimedOut(limit) if is_unread => format!(
                "did not read its point within {} s; if it is slow to start, raise the timeout",
                (*limit + START_ALLOWANCE).as_secs_f64()
            ),
            _ if is_unread => format!("never read a point from its standard input: {trouble}"),
            Trouble::TimedOut(_) if self.is_persistent => {
                format!("never answered: {trouble}. {FLUSH_HINT}")
            }
            _ => format!("never answered: {trouble}"),
        })
    }
}
