//! What the search found: as tables, as JSON, and as a namelist.

use std::fmt::{Display, Formatter, Result};

use serde::Serialize;

use crate::backend::{Execution, Threads};
use crate::config::counted;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Size {
    pub size: usize,
    pub seconds_per_step: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct KernelSweep {
    pub name: &'static str,
    pub limit: usize,
    pub cause: String,
    pub default: usize,
    pub best: usize,
    /// Empty for a kernel that runs only at start-up or for output.
    pub sizes: Vec<Size>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Layout {
    #[serde(skip)]
    pub execution: Execution,
    pub tile_size: Option<usize>,
    pub team_tiles: Option<usize>,
    /// As `nthreads` gives them: −1 is all.
    pub threads: i64,
    pub seconds_per_step: Option<f64>,
    /// Why it was not timed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<String>,
    /// Empty unless its teams were tuned.
    pub kernels: Vec<KernelSweep>,
}

impl Layout {
    pub fn timed(execution: Execution, tile_size: usize, seconds_per_step: f64) -> Self {
        let layout = Self::untimed(execution, String::new());
        Self { tile_size: Some(tile_size), seconds_per_step: Some(seconds_per_step), skipped: None, ..layout }
    }

    pub fn untimed(execution: Execution, why: String) -> Self {
        let threads = if let Threads::Count(count) = execution.threads { count as i64 } else { -1 };
        Self {
            tile_size: execution.tile_size,
            team_tiles: execution.team_tiles,
            threads,
            execution,
            seconds_per_step: None,
            skipped: Some(why),
            kernels: Vec::new(),
        }
    }

    pub fn seconds(&self) -> f64 {
        self.seconds_per_step.unwrap_or(f64::INFINITY)
    }
}

#[derive(Debug, Serialize)]
pub struct Tuning {
    format_version: u32,
    hardware: String,
    ranks: usize,
    /// The config's own comes first.
    layouts: Vec<Layout>,
    /// Measured again after the search, as is the chosen layout's time.
    default_seconds_per_step: f64,
    /// False if the config's own layout was kept.
    improved: bool,
    chosen: Layout,
}

impl Tuning {
    pub(super) fn new(
        hardware: String,
        ranks: usize,
        layouts: Vec<Layout>,
        default: &Layout,
        chosen: Layout,
    ) -> Self {
        let (default_seconds_per_step, improved) = (default.seconds(), chosen.execution != default.execution);
        // Every later layout has the teams that the sweep found.
        let swept = layouts.iter().find(|layout| improved && !layout.kernels.is_empty());
        let chosen = Layout { kernels: swept.map_or(Vec::new(), |layout| layout.kernels.clone()), ..chosen };
        Self { format_version: 1, hardware, ranks, layouts, default_seconds_per_step, improved, chosen }
    }

    pub fn namelist(&self) -> String {
        let Layout { execution, threads, .. } = &self.chosen;
        let mut text =
            format!("! Isobar tuning, format 1, for {}; {}\n", counted(self.ranks, "rank"), self.hardware);
        text += &format!(
            "&ctl_nl\n  nthreads = {threads}\n/\n&isobar_nl\n  tile_size = {}\n",
            execution.tile_size.unwrap_or(0)
        );
        text += &format!("  team_size = {}\n", execution.team_size.unwrap_or(0));
        text += &format!("  team_tiles = {}\n", execution.team_tiles.unwrap_or(0));
        let teams =
            Vec::from_iter(execution.kernel_teams.iter().map(|(name, size)| format!("'{name}={size}'")));
        if !teams.is_empty() {
            text += &format!("  kernel_teams =\n    {}\n", teams.join(",\n    "));
        }
        text + "/\n"
    }
}

impl Display for Tuning {
    fn fmt(&self, out: &mut Formatter) -> Result {
        writeln!(
            out,
            "{}; {}\n\n   tile   walk  threads  teams     ms a step",
            counted(self.ranks, "rank"),
            self.hardware
        )?;
        for layout in &self.layouts {
            let [tile, walk] = [layout.tile_size, layout.team_tiles]
                .map(|size| size.map_or("auto".into(), |size| size.to_string()));
            let is_given = layout.execution.kernel_teams == self.layouts[0].execution.kernel_teams;
            let teams = if is_given && layout.kernels.is_empty() { "as given" } else { "best" };
            let threads = if layout.threads < 0 { "all".into() } else { layout.threads.to_string() };
            write!(out, "{tile:>7}{walk:>7}{threads:>9}  ")?;
            match &layout.skipped {
                Some(why) => writeln!(out, "SKIPPED: {why}")?,
                None => writeln!(out, "{teams:<9}{:>10.4}", 1e3 * layout.seconds())?,
            }
        }
        if let Some(layout) = self.layouts.iter().find(|layout| !layout.kernels.is_empty()) {
            let tile = layout.tile_size.unwrap_or_default();
            writeln!(out, "\nWith tiles of {tile}, team size:microseconds a step; (default), [best]")?;
            layout.kernels.iter().try_for_each(|kernel| write!(out, "{kernel}"))?;
        }
        let [before, after] =
            [self.default_seconds_per_step, self.chosen.seconds()].map(|seconds| 1e3 * seconds);
        writeln!(out, "\nEvery layout that ran gave the same bits.")?;
        match self.improved {
            true => write!(
                out,
                "Tuned: {after:.4} ms a step against {before:.4}, {:.2} times as fast",
                before / after
            ),
            false => write!(out, "Nothing beats the config's own layout beyond noise: {before:.4} ms a step"),
        }
    }
}

impl Display for KernelSweep {
    fn fmt(&self, out: &mut Formatter) -> Result {
        writeln!(out, "{}: at most {}, set by {}", self.name, self.limit, self.cause)?;
        if self.sizes.is_empty() {
            writeln!(out, "  not timed, since no cycle runs it")?;
        }
        for line in self.sizes.chunks(8) {
            for &Size { size, seconds_per_step } in line {
                let entry = format!("{size}:{:.1}", 1e6 * seconds_per_step);
                let entry = if size == self.default { format!("({entry})") } else { entry };
                write!(out, " {:>13}", if size == self.best { format!("[{entry}]") } else { entry })?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
