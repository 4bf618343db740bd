//! The files of `providers/`, which the native program holds.

use crate::host::HostError;

include!(concat!(env!("OUT_DIR"), "/provider_files.rs"));

pub fn read_built_in(file_name: &str) -> Result<&'static [u8], HostError> {
    let (_, contents) = FILES.iter().find(|(name, _)| *name == file_name).ok_or(HostError::NotFound)?;
    Ok(contents)
}
