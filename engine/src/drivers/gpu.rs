//! Running pair scans on a GPU, and all else on the CPU.

use std::sync::Arc;

use futures_util::stream::{FuturesUnordered, StreamExt};
use interloci_core::scan::gpu::{Gpu, GpuHit};
use interloci_core::scan::{PairScan, Pairs, Scoring, Tally, Tile};
use interloci_core::study::Genotypes;
use interloci_core::work::{Merge, Outcome, Unit};

use super::{Device, Executor};
use crate::Result;
use crate::options::Backend;

/// While one tile's hits are read and rescored, these keep the GPU's queue full.
const TILES_IN_FLIGHT: usize = 4;
/// Fewer hits than this would not repay waking another thread.
const MIN_HITS_SHARED: usize = 64;

/// Sends pair scans to any number of GPUs. If one fails, the CPU redoes its units, and it is not
/// used again.
pub struct WithGpu<'a, E> {
    /// The GPUs.
    pub gpus: &'a [Gpu],
    /// The executor of all other units.
    pub cpu: &'a E,
}

impl<E: Executor> WithGpu<'_, E> {
    fn sound(&self) -> impl Iterator<Item = &Gpu> {
        self.gpus.iter().filter(|gpu| gpu.fault().is_none())
    }

    /// The GPU that has least to do, if the unit is one for a GPU.
    fn for_gpu(&self, unit: &Unit) -> Option<&Gpu> {
        tile_of(unit)?;
        self.sound().min_by_key(|gpu| gpu.tiles_under_way())
    }

    /// Scans a tile on a GPU, and rescores its hits on the CPU's threads. `None` if either fails.
    async fn scan(&self, gpu: &Gpu, unit: &Unit, genotypes: &Arc<Genotypes>) -> Option<Tally> {
        let (tile, scoring) = tile_of(unit)?;
        let (mut tally, threads) = (scoring.empty_tally(), self.cpu.device().threads as usize);
        let share = |hits: &[GpuHit]| {
            let (hits, unit, genotypes) = (hits.to_vec(), unit.clone(), genotypes.clone());
            self.cpu.compute(move || rescored(&hits, &unit, &genotypes))
        };
        let rescore = async |hits: Vec<GpuHit>| {
            let size = hits.len().div_ceil(threads).max(MIN_HITS_SHARED);
            let mut shares: FuturesUnordered<_> = hits.chunks(size).map(share).collect();
            while let Some(share) = shares.next().await {
                tally.merge(share?);
            }
            Ok(())
        };
        gpu.scan(tile, &scoring.strata, &scoring.screens, &**genotypes, rescore).await.ok()?;
        Some(tally.compacted())
    }
}

fn tile_of(unit: &Unit) -> Option<(&Tile, &Scoring)> {
    let PairScan { pairs: Pairs::Tile(tile), scoring } = unit.task()? else { return None };
    Some((tile, scoring))
}

fn rescored(hits: &[GpuHit], unit: &Unit, genotypes: &Genotypes) -> Tally {
    let (tile, scoring) = tile_of(unit).expect("only a tile has hits");
    let mut tally = scoring.empty_tally();
    for hit in hits {
        scoring.rescore(&hit.survivor(tile), genotypes, &mut tally);
    }
    tally.compacted()
}

impl<E: Executor> Executor for WithGpu<'_, E> {
    fn width(&self, unit: &Unit) -> usize {
        match self.for_gpu(unit) {
            Some(_) => TILES_IN_FLIGHT * self.sound().count(),
            None => self.cpu.width(unit),
        }
    }

    async fn run(&self, unit: Unit, genotypes: &Arc<Genotypes>) -> Result<Outcome> {
        if let Some(gpu) = self.for_gpu(&unit)
            && let Some(tally) = self.scan(gpu, &unit, genotypes).await
        {
            return Ok(unit.outcome::<PairScan>(tally));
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
