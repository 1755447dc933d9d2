//! A process on Unix: one thread polls the pipes of all workers, and a guardian cleans up.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{ioctl_fionbio, ioctl_fionread};
use rustix::process::{Pid, Signal, kill_process_group};

use super::shell::shell;

/// The guardian leads the program's process group, and kills it when its own input closes. The
/// system closes that input however we end, even by `kill -9`.
///
/// Where /proc lists children, it also kills the descendants that left the group. It holds the
/// program's input open until it has listed them, because a program that has exited has none.
const GUARDIAN: &str = r#"
trap '' HUP INT TERM
list() {
    family="$family $1 -$1"
    for file in /proc/"$1"/task/*/children; do
        children=; read -r children <"$file"
        for child in $children; do list "$child"; done
    done
}
family=
read -r program && { read -r _; list "$program"; }
exec >&-
read -r _
kill -s KILL -- $family 0
"#;

pub(crate) struct Process {
    child: Child,
    guardian: Guardian,
    input: Option<PipeWriter>,
    /// The program's end of its input, through which we see what it has not read.
    unread: PipeReader,
    unsent: Vec<u8>,
    output: ChildStdout,
}

struct Guardian(Child);

impl Guardian {
    fn tell(&mut self, line: &str) -> io::Result<()> {
        self.0.stdin.as_mut().map_or(Ok(()), |input| input.write_all(line.as_bytes()))
    }

    fn kill_all(&mut self) {
        // `wait` closes its input first.
        _ = self.0.wait();
    }
}

impl Drop for Guardian {
    fn drop(&mut self) {
        self.kill_all();
    }
}

impl Process {
    pub(crate) fn start(mut command: Command) -> io::Result<Self> {
        let (unread, input) = io::pipe()?;
        ioctl_fionbio(&input, true)?;
        let mut guardian = shell(GUARDIAN);
        guardian.stdin(Stdio::piped()).stdout(input.try_clone()?).stderr(Stdio::null());
        let guardian = Guardian(guardian.process_group(0).spawn()?);
        // Outside the terminal's group, Ctrl-C reaches only us, and so cannot look like a crash.
        command.process_group(guardian.0.id().cast_signed());
        let mut child = command.stdin(unread.try_clone()?).stdout(Stdio::piped()).spawn()?;
        let output = child.stdout.take().expect("it was piped");
        let mut process =
            Self { child, guardian, input: Some(input), unread, unsent: Vec::new(), output };
        process.guardian.tell(&format!("{}\n", process.child.id()))?;
        ioctl_fionbio(&process.output, true)?;
        Ok(process)
    }

    /// Sends what fits in the pipe now. [`receive`](Self::receive) sends the rest.
    pub(crate) fn send(&mut self, bytes: &[u8]) {
        self.unsent.extend_from_slice(bytes);
        if let Some(input) = &mut self.input
            && !self.unsent.is_empty()
            && let Ok(sent) = input.write(&self.unsent)
        {
            self.unsent.drain(..sent);
        }
    }

    /// Appends some of the output that has arrived, and says whether more can come.
    pub(crate) fn receive(&mut self, output: &mut Vec<u8>) -> bool {
        self.send(&[]);
        let mut chunk = [0; 4096];
        match self.output.read(&mut chunk) {
            Ok(count) => {
                output.extend_from_slice(&chunk[..count]);
                count > 0
            }
            Err(error) => matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted),
        }
    }

    /// The bytes that were sent and that the program has not read, if the system can tell.
    pub(crate) fn unread(&self) -> Option<usize> {
        Some(ioctl_fionread(&self.unread).ok()? as usize + self.unsent.len())
    }

    /// Whether the program can do nothing until it gets more input, if the system can tell.
    pub(crate) fn waits_for_input(&self) -> bool {
        super::blocked::waits_for_input(self.child.id())
    }

    pub(crate) fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok()?
    }

    pub(crate) fn close_input(&mut self) {
        self.input = None;
        _ = self.guardian.tell("\n");
    }

    /// Sends TERM to its process group, after [`close_input`](Self::close_input).
    pub(crate) fn terminate(&mut self) {
        // The input ends once the guardian has listed the descendants.
        _ = io::copy(&mut self.unread, &mut io::sink());
        _ = kill_process_group(Pid::from_child(&self.guardian.0), Signal::TERM);
    }

    /// Kills it, with all that it started.
    pub(crate) fn kill(&mut self) {
        self.guardian.kill_all();
        // In case the guardian was killed first.
        _ = self.child.kill();
        _ = self.child.wait();
    }

    /// Sleeps until one of the processes needs attention, for at most `limit`.
    pub(crate) fn wait<'a>(processes: impl Iterator<Item = &'a Self>, limit: Duration) {
        let mut pipes = Vec::new();
        for process in processes {
            pipes.push(PollFd::new(&process.output, PollFlags::IN));
            let input = process.input.as_ref().filter(|_| !process.unsent.is_empty());
            pipes.extend(input.map(|input| PollFd::new(input, PollFlags::OUT)));
        }
        // A signal only ends the sleep early.
        _ = poll(&mut pipes, limit.try_into().ok().as_ref());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Whether a program, or the shell around it, ended by a signal that comes from outside it: from a
/// user, a scheduler, or the system when memory runs out.
pub(crate) fn was_killed(status: ExitStatus) -> bool {
    use Signal as S;
    let signal = status.signal().or(status.code().map(|code| code - 128));
    let outside = [S::HUP, S::INT, S::QUIT, S::KILL, S::TERM, S::USR1, S::USR2, S::XCPU];
    outside.iter().any(|outside| signal == Some(outside.as_raw()))
}
