//! Runs child processes so that none outlives its time limit, an interrupt or this process.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::mem::MaybeUninit;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::Error;

const POLL: Duration = Duration::from_millis(25);

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Turns Ctrl-C, `SIGTERM` and `SIGHUP` into [`Error::Interrupted`], so that the caller unwinds and cleans up.
pub fn catch_interrupts() -> io::Result<()> {
    [SIGINT, SIGTERM, SIGHUP]
        .into_iter()
        .try_for_each(|signal| signal_hook::flag::register(signal, Arc::clone(&INTERRUPTED)).map(drop))
}

/// Fails once an interrupt has been caught.
pub fn check_interrupt() -> Result<(), Error> {
    if INTERRUPTED.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
}

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// By itself, or by a signal that we did not send.
    Exited(ExitStatus),
    /// It was killed on reaching this time limit.
    TimedOut(Duration),
}

impl Ending {
    /// Whether it exited with status 0.
    pub fn success(self) -> bool {
        matches!(self, Ending::Exited(status) if status.success())
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ending::Exited(status) => write!(f, "ended with {status}"),
            Ending::TimedOut(limit) => write!(f, "did not end in {} s", limit.as_secs()),
        }
    }
}

/// Where a process's output goes. Its input is always empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Streams {
    /// Into [`Finished::stdout`] and [`Finished::stderr`].
    Separate,
    /// Both into [`Finished::stdout`], in the order of writing.
    Merged,
    /// Wherever the command already says.
    Unchanged,
}

/// A process that has ended, along with everything that it started.
#[derive(Clone, Debug)]
pub struct Finished {
    /// How it ended.
    pub ending: Ending,
    /// What it printed.
    pub stdout: Vec<u8>,
    /// What it printed as errors.
    pub stderr: Vec<u8>,
    /// From its start to its end.
    pub elapsed: Duration,
    /// User and system time, with that of the children that it waited for.
    pub cpu: Duration,
}

/// Runs a command in a process group of its own, and kills the whole group when the command ends or `limit` passes.
pub fn run(command: &mut Command, streams: Streams, limit: Option<Duration>) -> Result<Finished, Error> {
    check_interrupt()?;
    let finished = supervise(command, streams, limit)
        .map_err(|source| Error::Run { program: command.get_program().into(), source })?;
    check_interrupt()?;
    Ok(finished)
}

fn supervise(command: &mut Command, streams: Streams, limit: Option<Duration>) -> io::Result<Finished> {
    // Files rather than pipes: nothing blocks on a grandchild that keeps one open.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    match streams {
        Streams::Separate => command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?),
        Streams::Merged => command.stdout(stdout.try_clone()?).stderr(stdout.try_clone()?),
        Streams::Unchanged => &mut *command,
    };
    let leader = Undertaker::hire("kill -9 0", OsStr::new(""), Stdio::null())?;
    let start = Instant::now();
    let child = command.stdin(Stdio::null()).process_group(leader.shell.id() as i32).spawn()?;
    let (ended, end) = mpsc::channel::<()>();
    let timer = thread::spawn(move || {
        let _leader = leader;
        while end.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) && check_interrupt().is_ok() {
            if limit.is_some_and(|limit| start.elapsed() >= limit) {
                return limit;
            }
        }
        None
    });
    let waited = wait(child);
    let elapsed = start.elapsed();
    drop(ended);
    let expired = timer.join().expect("the timer does not panic");
    let (status, cpu) = waited?;
    let ending = expired.map_or(Ending::Exited(status), Ending::TimedOut);
    Ok(Finished { ending, stdout: contents(stdout)?, stderr: contents(stderr)?, elapsed, cpu })
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn wait(child: Child) -> io::Result<(ExitStatus, Duration)> {
    let (mut status, mut usage) = (0, MaybeUninit::<libc::rusage>::uninit());
    // SAFETY: both pointers are valid for writes, and nothing else waits for this child.
    while unsafe { libc::wait4(child.id() as i32, &mut status, 0, usage.as_mut_ptr()) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    // SAFETY: `wait4` succeeded, so it filled `usage`.
    let usage = unsafe { usage.assume_init() };
    let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    Ok((ExitStatus::from_raw(status), duration(usage.ru_utime) + duration(usage.ru_stime)))
}

/// A shell that runs a script when this value is dropped or this process dies, even by `SIGKILL`.
///
/// It waits for the end of a pipe that only this process holds, and leads a process group of its own.
#[derive(Debug)]
pub(crate) struct Undertaker {
    shell: Child,
}

impl Undertaker {
    /// The script finds `argument` in `$1`, and `held` stays open until it ends.
    pub(crate) fn hire(script: &str, argument: &OsStr, held: Stdio) -> io::Result<Undertaker> {
        let mut shell = Command::new("/bin/sh");
        shell.arg("-c").arg(format!("read _; {script}")).arg("sh").arg(argument);
        shell.stdin(Stdio::piped()).stdout(held).stderr(Stdio::null()).process_group(0);
        Ok(Undertaker { shell: shell.spawn()? })
    }
}

impl Drop for Undertaker {
    fn drop(&mut self) {
        // `wait` closes the pipe first.
        let _ = self.shell.wait();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, streams: Streams, limit: Option<Duration>) -> Finished {
        run(Command::new("sh").args(["-c", script]), streams, limit).unwrap()
    }

    #[test]
    fn keeps_the_status_and_both_streams() {
        let finished = shell("echo out; echo err >&2; exit 3", Streams::Separate, None);
        assert!(matches!(finished.ending, Ending::Exited(status) if status.code() == Some(3)));
        assert_eq!((&*finished.stdout, &*finished.stderr), (&b"out\n"[..], &b"err\n"[..]));
        assert_eq!(shell("echo a; echo b >&2; echo c", Streams::Merged, None).stdout, b"a\nb\nc\n");
    }

    #[test]
    fn a_time_limit_kills_grandchildren_too() {
        let (mut reader, writer) = io::pipe().unwrap();
        let limit = Duration::from_millis(50);
        let mut command = Command::new("sh");
        command.args(["-c", "(sleep 60; echo survived) & wait"]).stdout(writer);
        assert_eq!(run(&mut command, Streams::Unchanged, Some(limit)).unwrap().ending, Ending::TimedOut(limit));
        drop(command);
        assert_eq!(io::read_to_string(&mut reader).unwrap(), "");
    }
}
