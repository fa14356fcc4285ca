//! The seam between proving fixes and measuring them.

use crate::sift::Sifted;
use crate::{Draft, Error, Fix, Lab, Stage};

/// Decides which safe fixes pay. It may show anything in the scratch copy.
pub trait Judge {
    /// Tells this way of judging from every other, so that its rejections are not held against another.
    fn mode(&self) -> String;

    /// How often the code of each fix runs, where that is known. Hot fixes are tried first and cold ones not at all.
    fn survey(&mut self, _lab: &Lab<'_>, _stage: &Stage, fixes: &[Fix]) -> Result<Vec<Option<u64>>, Error> {
        Ok(vec![None; fixes.len()])
    }

    /// Picks from fixes that are proven and build together, the hottest first.
    fn select(&mut self, lab: &Lab<'_>, stage: &Stage, batch: Vec<Fix>) -> Result<Sifted<Fix>, Error>;

    /// Whether a fix could still be measured, so that proving it is worth the time.
    fn has_time_for(&self, _fix: &Fix) -> bool {
        true
    }

    /// Whether there is time to try other candidates for findings that already have a good one.
    fn can_compare(&self) -> bool {
        false
    }

    /// Whether `rival` is clearly better than `kept`. They differ in one finding's candidate.
    fn prefers(&mut self, _lab: &Lab<'_>, _kept: &Draft, _rival: &Draft) -> Result<bool, Error> {
        Ok(false)
    }

    /// The effect of all the kept fixes together.
    fn conclude(&mut self, _lab: &Lab<'_>, _fixed: &Draft) -> Result<Conclusion, Error> {
        Ok(Conclusion::default())
    }
}

/// A judge's last word.
#[derive(Clone, Debug, Default)]
pub struct Conclusion {
    /// Sentences for the summary.
    pub summary: Vec<String>,
    /// Why the fixes do harm as a whole, though each seemed to pay.
    pub veto: Option<crate::sift::Reason>,
}

/// The judge of `--no-measure`, which keeps every safe fix.
#[derive(Clone, Copy, Debug)]
pub struct Unmeasured;

impl Judge for Unmeasured {
    fn mode(&self) -> String {
        "unmeasured".to_owned()
    }

    fn select(&mut self, _: &Lab<'_>, _: &Stage, batch: Vec<Fix>) -> Result<Sifted<Fix>, Error> {
        Ok(Sifted { kept: batch, dropped: Vec::new() })
    }
}
