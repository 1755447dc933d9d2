//! A process where pipes cannot be polled: a thread serves each one.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel, sync_channel};
use std::thread;
use std::time::Duration;

pub(crate) struct Process {
    child: Child,
    input: Option<Sender<Vec<u8>>>,
    output: Receiver<Vec<u8>>,
}

impl Process {
    pub(crate) fn start(mut command: Command) -> io::Result<Self> {
        // In a group of its own, Ctrl-C reaches only us, and so cannot look like a crash.
        #[cfg(windows)]
        {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            std::os::windows::process::CommandExt::creation_flags(
                &mut command,
                CREATE_NEW_PROCESS_GROUP,
            );
        }
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut stdin, mut stdout) = child.stdin.take().zip(child.stdout.take()).expect("piped");
        let (input, requests) = channel::<Vec<u8>>();
        let (chunks, output) = sync_channel(16);
        let process = Self { child, input: Some(input), output };
        thread::Builder::new()
            .spawn(move || requests.iter().try_for_each(|request| stdin.write_all(&request)))?;
        let waiter = thread::current();
        thread::Builder::new().spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(count @ 1..) = stdout.read(&mut chunk)
                && chunks.send(chunk[..count].to_vec()).is_ok()
            {
                waiter.unpark();
            }
        })?;
        Ok(process)
    }

    pub(crate) fn send(&mut self, bytes: &[u8]) {
        // A program that has gone shows as the end of its output.
        _ = self.input.as_ref().map(|input| input.send(bytes.to_vec()));
    }

    /// Appends some of the output that has arrived, and says whether more can come.
    pub(crate) fn receive(&mut self, output: &mut Vec<u8>) -> bool {
        self.output.try_recv().map(|chunk| output.extend(chunk)) != Err(TryRecvError::Disconnected)
    }

    /// The bytes that were sent and that the program has not read, if the system can tell.
    pub(crate) fn unread(&self) -> Option<usize> {
        None
    }

    /// Whether the program can do nothing until it gets more input, if the system can tell.
    pub(crate) fn waits_for_input(&self) -> bool {
        false
    }

    pub(crate) fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok()?
    }

    pub(crate) fn close_input(&mut self) {
        self.input = None;
    }

    /// Sleeps until one of the processes needs attention, for at most `limit`.
    pub(crate) fn wait<'a>(_processes: impl Iterator<Item = &'a Self>, limit: Duration) {
        thread::park_timeout(limit);
    }

    /// There is no gentle way to end a program here.
    pub(crate) fn terminate(&mut self) {
        self.kill();
    }

    /// Kills it, with all that it started.
    pub(crate) fn kill(&mut self) {
        if cfg!(windows) && self.exit_status().is_none() {
            let id = self.child.id().to_string();
            _ = Command::new("taskkill").args(["/T", "/F", "/PID", &id]).output();
        }
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Whether a program ended by a signal that comes from outside it.
pub(crate) fn was_killed(_status: ExitStatus) -> bool {
    false
}
