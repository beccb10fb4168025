//! Running pair scans on a GPU, and all else on the CPU.

use std::sync::Arc;

use super::{Device, Executor};
use crate::Result;
use crate::options::Backend;
use crate::scan::gpu::Gpu;
use crate::scan::scoring::{PairScan, Pairs, Scoring};
use crate::scan::tile::{Survivor, Tile};
use crate::study::Genotypes;
use crate::work::{Outcome, Task, Unit};

/// While one tile's hits are read and rescored, these keep the GPU's queue full.
const TILES_IN_FLIGHT: usize = 4;

/// Sends pair scans to any number of GPUs. If one fails, the CPU redoes its units, and it is not
/// used again.
pub struct WithGpu<'a, E> {
    /// The GPUs.
    pub gpus: &'a [Gpu],
    /// What runs everything else.
    pub cpu: &'a E,
}

impl<E> WithGpu<'_, E> {
    fn sound(&self) -> impl Iterator<Item = &Gpu> {
        self.gpus.iter().filter(|gpu| gpu.fault().is_none())
    }

    /// The GPU that has least to do, if the unit is one for a GPU.
    fn for_gpu<'a>(&self, unit: &'a Unit) -> Option<(&Gpu, &'a Tile, &'a Scoring)> {
        let PairScan { pairs: Pairs::Tile(tile), scoring } = PairScan::of(unit)? else {
            return None;
        };
        Some((self.sound().min_by_key(|gpu| gpu.tiles_under_way())?, tile, scoring))
    }
}

impl<E: Executor> Executor for WithGpu<'_, E> {
    fn width(&self, unit: &Unit) -> usize {
        match self.for_gpu(unit) {
            Some(_) => TILES_IN_FLIGHT * self.sound().count(),
            None => self.cpu.width(unit),
        }
    }

    async fn run(&self, unit: Unit, genotypes: &Arc<Genotypes>) -> Result<Outcome> {
        if let Some((gpu, tile, scoring)) = self.for_gpu(&unit) {
            let mut tally = scoring.empty_tally();
            let mut rescore =
                |survivor: &Survivor| scoring.rescore(survivor, &**genotypes, &mut tally);
            if gpu
                .scan(tile, &scoring.design, &scoring.screens, &**genotypes, &mut rescore)
                .await
                .is_ok()
            {
                return Ok(PairScan::wrap(tally.compacted()));
            }
        }
        self.cpu.run(unit, genotypes).await
    }

    fn device(&self) -> Device {
        let names: Vec<_> = self.sound().map(Gpu::name).collect();
        let fault = |gpu: &Gpu| Some(format!("{}: {}", gpu.name(), gpu.fault()?));
        let faults: Vec<_> = self.gpus.iter().filter_map(fault).collect();
        let cpu = Device {
            gpu_fault: (!faults.is_empty()).then(|| faults.join("; ")),
            ..self.cpu.device()
        };
        if names.is_empty() {
            cpu
        } else {
            Device { backend: Backend::Gpu, name: names.join(" + "), ..cpu }
        }
    }
}
