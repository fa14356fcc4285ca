//! Turns the recordings of a run into a profile.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::Ordering;

use crate::error::{at, Error};
use crate::executable::{Executable, Function};
use crate::names::function_name;
use crate::probe::layout::{Recording, FROM_SITE, OUTSIDE};
use crate::{Call, Counts, Frame, Profile, Recorder, Stack, UserCode};

/// A run whose allocations are mapped to source. Its executables are built with [`Detail::Sites`](crate::Detail).
pub struct Profiler {
    recorder: Recorder,
    user: UserCode,
    executables: BTreeMap<u64, Executable>,
}

/// What all threads and processes counted at one address.
#[derive(Default)]
struct Address {
    counts: Counts,
    sizes: BTreeMap<u32, u64>,
    /// Sampled stacks of addresses, innermost first, with their weights.
    stacks: BTreeMap<Vec<u32>, u64>,
}

impl Profiler {
    /// A run with nothing in it yet.
    pub fn new(user: UserCode) -> Result<Profiler, Error> {
        Ok(Profiler { recorder: Recorder::new()?, user, executables: BTreeMap::new() })
    }

    /// Prepares for an executable that the run may start. Any other counts as outside the user's code.
    pub fn expect(&mut self, path: &Path) -> Result<(), Error> {
        let inode = fs::metadata(path).map_err(at(path))?.ino();
        let (executable, map) = (Executable::open(path)?, self.recorder.folder().join(format!("{inode}.map")));
        fs::write(&map, executable.user_code_map(&self.user)?).map_err(at(&map))?;
        self.executables.insert(inode, executable);
        Ok(())
    }

    /// Makes a command part of the run.
    pub fn attach(&self, command: &mut Command) {
        self.recorder.attach(command);
    }

    /// What has been counted, however the programs ended.
    pub fn finish(self, workload: String) -> Result<Profile, Error> {
        let totals = self.recorder.totals()?;
        let mut counted: BTreeMap<u64, BTreeMap<u32, Address>> = BTreeMap::new();
        let mut peak = Some(totals.peak);
        self.recorder.each_process(|inode, recording| {
            let own_peak = peak.take_if(|peak| *peak == recording.peak.load(Ordering::Relaxed));
            gather(recording, own_peak, counted.entry(inode).or_default());
        })?;
        let mut builder = Builder::default();
        for (inode, addresses) in counted {
            let sampled = addresses.values().flat_map(|address| address.stacks.keys().flatten());
            let offsets = Vec::from_iter(sampled.chain(addresses.keys()).copied().collect::<BTreeSet<_>>());
            let functions = self.executables.get(&inode).map(|it| it.functions(&offsets, &self.user)).transpose()?;
            let steps = functions.into_iter().flatten().map(|functions| builder.steps(functions));
            let steps: HashMap<u32, Vec<Step>> = offsets.into_iter().zip(steps).collect();
            addresses.into_iter().for_each(|(offset, address)| builder.add(offset, address, &steps));
        }
        Ok(Profile { workload, totals, ..builder.finish() })
    }
}

/// `peak` is given to the one process whose peak is the run's.
fn gather(recording: &Recording, peak: Option<u64>, addresses: &mut BTreeMap<u32, Address>) {
    let offset_of = |site: u32| recording.sites.entry(site).key().1;
    for (index, entry) in recording.sites.entries() {
        let site = &entry.value;
        addresses.entry(offset_of(index)).or_default().counts += Counts {
            allocations: site.blocks.get() + site.reallocations.get(),
            bytes: site.bytes.get(),
            reallocations: site.reallocations.get(),
            short_lived: site.short_lived.get(),
            at_peak: peak.map_or(0, |peak| site.live_at(peak)),
        };
    }
    for (_, entry) in recording.sizes.entries() {
        let (site, size) = entry.key();
        *addresses.entry(offset_of(site)).or_default().sizes.entry(size).or_default() += entry.value.get();
    }
    for (mut frame, entry) in recording.frames.entries().filter(|(_, entry)| entry.value.get() > 0) {
        let mut stack = Vec::new();
        while frame != 0 && frame & FROM_SITE == 0 {
            let (parent, offset) = recording.frames.entry(frame).key();
            stack.push(offset);
            frame = parent;
        }
        stack.reverse();
        *addresses.entry(offset_of(frame & !FROM_SITE)).or_default().stacks.entry(stack).or_default() +=
            entry.value.get();
    }
}

/// A function on a stack.
enum Step {
    /// The user's, as an index into the frames.
    Own(usize),
    Foreign(String),
}

impl Step {
    fn own(&self) -> Option<usize> {
        match self {
            Step::Own(frame) => Some(*frame),
            Step::Foreign(_) => None,
        }
    }
}

/// Merges the addresses that stand for one call: its inlined copies, its generic instances, and other executables'.
#[derive(Default)]
struct Builder {
    profile: Profile,
    frames: BTreeMap<Frame, usize>,
    calls: HashMap<usize, Merged>,
}

#[derive(Default)]
struct Merged {
    counts: Counts,
    sizes: BTreeMap<u32, u64>,
    stacks: BTreeMap<(String, Vec<usize>), u64>,
}

impl Builder {
    fn steps(&mut self, functions: Vec<Function>) -> Vec<Step> {
        let step = |function: Function| {
            let name = function_name(&function.name);
            let Some((file, line, column)) = function.place else { return Step::Foreign(name) };
            self.profile.sources.entry(file.name.clone()).or_insert_with(|| file.text.clone());
            let frame = Frame { file: file.name.clone(), line, column, function: name };
            Step::Own(*self.frames.entry(frame).or_insert_with_key(|frame| {
                self.profile.frames.push(frame.clone());
                self.profile.frames.len() - 1
            }))
        };
        functions.into_iter().map(step).collect()
    }

    fn add(&mut self, offset: u32, mut address: Address, steps: &HashMap<u32, Vec<Step>>) {
        let innermost = steps.get(&offset).filter(|_| offset != OUTSIDE).and_then(|it| it.iter().find_map(Step::own));
        let Some(frame) = innermost else { return self.profile.outside += address.counts };
        let call = self.calls.entry(frame).or_default();
        call.counts += address.counts;
        address.sizes.into_iter().for_each(|(size, blocks)| *call.sizes.entry(size).or_default() += blocks);
        address.stacks.retain(|stack, _| stack.contains(&offset));
        if address.stacks.is_empty() {
            address.stacks.insert(vec![offset], 1);
        }
        let (mut weight_left, mut left) = (address.stacks.values().sum::<u64>(), address.counts.allocations);
        for (stack, weight) in address.stacks {
            let share = (u128::from(left) * u128::from(weight) / u128::from(weight_left)) as u64;
            (weight_left, left) = (weight_left - weight, left - share);
            let (mut callee, mut own) = ("", Vec::new());
            for step in stack.iter().flat_map(|offset| &steps[offset]) {
                match step {
                    Step::Own(frame) => match own.iter().position(|earlier| earlier == frame) {
                        Some(earlier) => own.truncate(earlier + 1),
                        None => own.push(*frame),
                    },
                    Step::Foreign(name) if own.is_empty() => callee = name,
                    Step::Foreign(_) => {}
                }
            }
            *call.stacks.entry((callee.to_owned(), own.split_off(1))).or_default() += share;
        }
    }

    fn finish(mut self) -> Profile {
        // Threads that race at the peak can leave a sum a little below zero.
        let settled = |counts: Counts| Counts { at_peak: (counts.at_peak as i64).max(0) as u64, ..counts };
        let calls = self.frames.values().filter_map(|&frame| {
            let merged = self.calls.remove(&frame)?;
            let stacks = merged.stacks.into_iter();
            Some(Call {
                frame,
                counts: settled(merged.counts),
                sizes: merged.sizes.into_iter().collect(),
                stacks: stacks.map(|((callee, callers), allocations)| Stack { callee, callers, allocations }).collect(),
            })
        });
        Profile { calls: calls.collect(), outside: settled(self.profile.outside), ..self.profile }
    }
}
