//! Reading what `javasrc/oracle/Worker.java` answers.

use std::io::{self, Read};

use super::{Extent, Observation, Request, Resolution, Thrown};
use crate::fault::Phase;
use crate::names::{Name, mutf8};

/// The first word from a worker.
pub(super) const READY: u32 = 0xCAFE_BABE;

/// Reads the answer to one question.
pub(super) fn read_observation(input: &mut impl Read) -> io::Result<Observation> {
    let mut observation = Observation::default();
    match read_int(input)? {
        0 => {}
        1 => observation.thrown.push(read_thrown(input, Phase::Load)?),
        2 => {
            observation.thrown.push(read_thrown(input, Phase::Link)?);
            observation.extent = Extent::Sample;
        }
        3 => observation.thrown.push(read_thrown(input, Phase::Init)?),
        4 => observation.returned = Some(read_string(input)?),
        5 => {
            observation.resolutions = (0..read_int(input)?)
                .map(|_| read_resolution(input))
                .collect::<Result<_, _>>()?
        }
        _ => return Err(io::ErrorKind::InvalidData.into()),
    }
    for _ in 0..read_int(input)? {
        let loader = read_int(input)? as usize;
        observation.requests.push(Request {
            loader,
            class: Name::from(mutf8::encode_units(read_text(input)?)),
        });
    }
    Ok(observation)
}

fn read_resolution(input: &mut impl Read) -> io::Result<Resolution> {
    Ok(match read_int(input)? {
        0 => Resolution::Resolved,
        1 => Resolution::Thrown(read_thrown(input, Phase::Resolve)?),
        2 => Resolution::Inferred(read_thrown(input, Phase::Resolve)?),
        _ => Resolution::Unknown(read_thrown(input, Phase::Link)?),
    })
}

fn read_thrown(input: &mut impl Read, phase: Phase) -> io::Result<Thrown> {
    Ok(Thrown {
        phase,
        error: read_string(input)?,
        message: read_string(input)?,
        rule: None,
    })
}

fn read_string(input: &mut impl Read) -> io::Result<String> {
    Ok(String::from_utf16_lossy(&read_text(input)?))
}

pub(super) fn read_int(input: &mut impl Read) -> io::Result<u32> {
    let mut bytes = [0; 4];
    input.read_exact(&mut bytes)?;
    Ok(u32::from_be_bytes(bytes))
}

fn read_text(input: &mut impl Read) -> io::Result<Vec<u16>> {
    let mut bytes = vec![0; read_int(input)? as usize];
    input.read_exact(&mut bytes)?;
    Ok(bytes
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(u16::from_be_bytes)
        .collect())
}
