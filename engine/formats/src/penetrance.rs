//! The file of penetrances that `--penetrance` names.

use interloci_core::simulate::{Model, Simulation};
use interloci_core::{Error, Result};

use crate::Files;
use crate::text::{FileLimits, read_text};

/// Turns a simulation's `--penetrance` into one more of its models.
pub fn read_penetrance(simulation: &mut Simulation, files: &dyn Files) -> Result<()> {
    if let Some(file) = simulation.penetrance.take() {
        let text = read_text(files, &file, FileLimits::SETTINGS, &Default::default())?;
        simulation.model.push(Model::table(&text).map_err(|cause| Error::format(&file, cause))?);
    }
    Ok(())
}
