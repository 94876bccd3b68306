//! The air of the initial files, on the model's ground and levels.

use super::meaning::{Role, SURFACE_PRESSURES};
use super::profiles::{Profile, Profiles};
use super::sampler::Sampler;
use crate::cases::{InitialAir, InitialColumn, InitialFiles, InitialState};
use crate::dynamics::Hybrid;
use crate::dynamics::thermodynamics::virtual_factor;
use crate::error::Result;
use crate::mesh::Node;
use crate::storage::Run;

/// Weather alone leaves the lowest surface pressure above this share of the highest.
const LEAST_WITHOUT_MOUNTAINS: f64 = 0.8;

/// What a run makes of the files' humidity.
#[derive(Clone, Copy, PartialEq)]
pub enum Humidity {
    /// It is a tracer like any other.
    Passive,
    Needed,
    /// It is vapour, but a formula gives it if the files do not.
    Optional,
}

/// Fields hold the local columns one after another, each from the top down.
pub struct Atmosphere {
    /// The native numbers of the columns.
    columns: Vec<u64>,
    pub surface_pressure: Vec<f64>,
    virtual_temperature: Vec<f64>,
    wind: [Vec<f64>; 2],
    /// `None` for a tracer that the files lack.
    tracers: Vec<Option<Vec<f64>>>,
}

impl Atmosphere {
    /// `ground` is the model's surface geopotential. Collective.
    pub fn read(run: &Run, files: &InitialFiles, ground: &[f64], humidity: Humidity) -> Result<Self> {
        let mut data = Sampler::open(run, files)?;
        let temperature = data.scalar(Role::Temperature)?.ok_or_else(|| data.lacks(Role::Temperature))?;
        let (surface_pressure, own_pressure) = surface_pressures(run, &mut data, &temperature, ground)?;
        let [lowest, highest] = SURFACE_PRESSURES;
        if let Some(impossible) =
            run.world.extremes(&surface_pressure).into_iter().find(|ps| !(lowest..=highest).contains(ps))
        {
            return Err(data.error(format!(
                "it gives a surface pressure of {:.0} hPa; its levels may be upside down, or in other units than they say",
                impossible / 100.0
            )));
        }
        let ln_p = Vec::from_iter(
            surface_pressure.iter().flat_map(|&ps| run.levels.layers(ps)).map(|(_, p)| libm::log(p)),
        );
        let on_levels = |data: &Sampler, profiles: Profiles, at: fn(&Profile, f64) -> f64| {
            if profiles.follows_ground() && own_pressure.is_none() {
                return Err(
                    data.error("its temperature is on pressure levels, and another variable on hybrid ones")
                );
            }
            let mut values = Vec::with_capacity(ln_p.len());
            for (column, ln_p) in ln_p.chunks(run.levels.count()).enumerate() {
                let profile = profiles.column(column, own_pressure.as_ref().map_or(0.0, |own| own[column]));
                values.extend(ln_p.iter().map(|&ln_p| at(&profile, ln_p)));
            }
            Ok(values)
        };

        let mut virtual_temperature = on_levels(&data, temperature, Profile::temperature_at)?;
        let mut wind = [0; 2].map(|_| vec![0.0; ln_p.len()]);
        for component in [Role::Eastward, Role::Northward] {
            for (sums, part) in wind.iter_mut().zip(data.wind(component)?) {
                sums.iter_mut()
                    .zip(on_levels(&data, part, Profile::at)?)
                    .for_each(|(sum, part)| *sum += part);
            }
        }
        let mut tracers = Vec::new();
        for tracer in 0..run.tracers {
            let profiles = data.scalar(Role::Tracer(tracer))?;
            tracers.push(profiles.map(|profiles| on_levels(&data, profiles, Profile::at)).transpose()?);
        }
        if humidity != Humidity::Passive
            && let Some(vapour) = tracers.first_mut()
        {
            if humidity == Humidity::Optional {
                vapour.get_or_insert_with(|| vec![0.0; ln_p.len()]);
            }
            let vapour = vapour.as_mut().ok_or_else(|| data.lacks(Role::Tracer(0)))?;
            let most = run.world.largest(vapour.iter().copied());
            if most >= 1.0 {
                return Err(data.error(format!(
                    "its humidity reaches {most:.1} kg/kg; if that is g/kg, its `units` must say so"
                )));
            }
            for (temperature, q) in virtual_temperature.iter_mut().zip(vapour) {
                // Spectral models leave a little negative humidity.
                *q = q.max(0.0);
                *temperature *= virtual_factor(*q);
            }
        }
        data.account();
        let columns = run.mesh.nodes.iter().map(|node| node.id).collect();
        Ok(Self { columns, surface_pressure, virtual_temperature, wind, tracers })
    }

    /// As the initial state of a case, which keeps its levels and gives the tracers that the files lack.
    pub fn under(self, case: &dyn InitialState) -> impl InitialState {
        FromData { atmosphere: self, case }
    }
}

/// The pressure at the model's ground, and the data's own surface pressure if it was needed.
fn surface_pressures(
    run: &Run,
    data: &mut Sampler,
    temperature: &Profiles,
    ground: &[f64],
) -> Result<(Vec<f64>, Option<Vec<f64>>)> {
    // `known` gives a pressure in a column, and the geopotential at which it holds.
    let adjusted = |own: Option<&[f64]>, known: &dyn Fn(usize) -> [f64; 2]| {
        let profile = |column: usize| temperature.column(column, own.map_or(0.0, |own| own[column]));
        Vec::from_iter(
            (0..ground.len()).map(|column| profile(column).pressure_at(ground[column], known(column))),
        )
    };
    if !temperature.follows_ground() {
        if let Some(heights) = data.scalar(Role::Geopotential)?.filter(|heights| !heights.follows_ground()) {
            return Ok((
                adjusted(None, &|column| heights.column(column, 0.0).level_above(ground[column])),
                None,
            ));
        } else if let Some(at_sea_level) = data.surface(Role::SeaLevelPressure)? {
            return Ok((adjusted(None, &|column| [at_sea_level[column], 0.0]), None));
        }
    }
    let Some(own) = data.surface(Role::SurfacePressure)? else {
        return Err(match temperature.follows_ground() {
            true => data.lacks(Role::SurfacePressure),
            false => data.error("it has no geopotential, sea-level pressure or surface pressure, and one must give the air's mass"),
        });
    };
    let is_flat = |ground: &[f64]| run.world.largest(ground.iter().map(|height| height.abs())) == 0.0;
    if let Some(own_ground) = data.surface(Role::Ground)? {
        if is_flat(ground) && !is_flat(&own_ground) {
            data.notice("it has mountains, and the run has none; topography_file gives them");
        }
        return Ok((adjusted(Some(&own), &|column| [own[column], own_ground[column]]), Some(own)));
    }
    let [lowest, highest] = run.world.extremes(&own);
    if run.topography.is_none() && is_flat(ground) && lowest < LEAST_WITHOUT_MOUNTAINS * highest {
        return Err(data.error(format!(
            "its surface pressure falls to {:.0} hPa over mountains that neither it nor the run has; add its ground to initial_file, or set topography_file",
            lowest / 100.0
        )));
    }
    data.notice("it does not give its ground, so its surface pressure is taken as it is");
    Ok((own.clone(), Some(own)))
}

struct FromData<'a> {
    atmosphere: Atmosphere,
    case: &'a dyn InitialState,
}

impl FromData<'_> {
    fn index(&self, node: &Node) -> usize {
        self.atmosphere.columns.binary_search(&node.id).expect("it was read for this mesh")
    }

    fn column<'f>(&self, field: &'f [f64], node: &Node) -> &'f [f64] {
        let levels = self.levels().count();
        &field[self.index(node) * levels..][..levels]
    }
}

impl InitialState for FromData<'_> {
    fn levels(&self) -> &Hybrid {
        self.case.levels()
    }

    fn surface_pressure(&self, node: &Node, _surface_geopotential: f64) -> f64 {
        self.atmosphere.surface_pressure[self.index(node)]
    }

    fn air(&self, node: &Node, surface_pressure: f64) -> Vec<InitialAir> {
        let Atmosphere { wind: [u, v], virtual_temperature, .. } = &self.atmosphere;
        let [u, v, temperature] = [u, v, virtual_temperature].map(|field| self.column(field, node));
        let layers = self.levels().layers(surface_pressure).enumerate();
        layers
            .map(|(k, (dp, pressure))| InitialAir {
                u: u[k],
                v: v[k],
                dp,
                temperature: temperature[k],
                pressure,
            })
            .collect()
    }

    fn tracer(&self, tracer: usize, start: &InitialColumn, mixing_ratio: &mut [f64]) {
        match &self.atmosphere.tracers[tracer] {
            Some(field) => mixing_ratio.copy_from_slice(self.column(field, start.node)),
            None => self.case.tracer(tracer, start, mixing_ratio),
        }
    }
}
