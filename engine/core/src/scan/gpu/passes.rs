//! The shaders as pipelines, and the workgroups that cover each one's work.

use interloci_shaders::{COUNT, LISTS, PANEL, SCREEN};
use wgpu::{Buffer, ComputePipeline, PipelineCompilationOptions, ShaderModuleDescriptor};

use super::layout::Shape;
use super::plan::{COUNT_HEIGHT, TilePlan};

/// The digits of a counting workgroup. Eight fill a cache line.
const COUNT_WIDTH: u32 = 8;
/// The rows that a screening invocation takes in turn, to repay loading its columns' totals.
const SCREEN_HEIGHT: u32 = 8;

/// A shader, and the values of its overridable constants.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Pass {
    Panel,
    Lists,
    Count,
    Screen { slots: u32, two_classes: bool, segmented: bool, bounds: u32, screens: u32 },
}

impl Pass {
    pub fn screen(plan: &TilePlan, shape: &Shape) -> Self {
        let weights = plan.strata.list.iter().map(|stratum| stratum.weight);
        Self::Screen {
            slots: shape.slots,
            two_classes: shape.partition_strata == 2 && shape.traits == 1 && weights.eq([0.0, 1.0]),
            segmented: shape.segments > 1,
            bounds: plan.screens.iter().rfold(0, |later, screen| later << 4 | screen.bound as u32),
            screens: plan.screens.len() as u32,
        }
    }

    pub fn compile(&self, device: &wgpu::Device) -> ComputePipeline {
        let (source, constants): (_, &[(_, f64)]) = match *self {
            Self::Panel => (PANEL, &[]),
            Self::Lists => (LISTS, &[]),
            Self::Count => {
                (COUNT, &[("WIDTH", COUNT_WIDTH.into()), ("HEIGHT", COUNT_HEIGHT.into())])
            }
            Self::Screen { slots, two_classes, segmented, bounds, screens } => (
                SCREEN,
                &[
                    ("SLOTS", slots.into()),
                    ("TWO_CLASSES", two_classes.into()),
                    ("SEGMENTED", segmented.into()),
                    ("BOUNDS", bounds.into()),
                    ("SCREENS", screens.into()),
                    ("HEIGHT", SCREEN_HEIGHT.into()),
                ],
            ),
        };
        let source = wgpu::ShaderSource::Wgsl(source.into());
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device.create_shader_module(ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: PipelineCompilationOptions { constants, ..Default::default() },
            cache: None,
        })
    }

    pub fn workgroups(&self, shape: &Shape) -> [u32; 3] {
        match self {
            Self::Panel => {
                [shape.column_words.div_ceil(8), shape.sample_words.div_ceil(8), shape.slots]
            }
            Self::Lists => [shape.rows, shape.lists(), 1],
            Self::Count => [
                shape.rows.div_ceil(COUNT_HEIGHT),
                shape.panel_stride().div_ceil(4 * COUNT_WIDTH),
                shape.segments * shape.lists(),
            ],
            Self::Screen { .. } => {
                [shape.columns.div_ceil(1024), 4 * shape.rows.div_ceil(SCREEN_HEIGHT), shape.traits]
            }
        }
    }
}

/// One run of a pass.
pub struct Dispatch<'a> {
    pub pass: Pass,
    pub shape: Shape,
    /// The buffers to bind after those of `common.wgsl`.
    pub buffers: Vec<&'a Buffer>,
}
