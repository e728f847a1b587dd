//! What `ServiceLoader` does when it is asked for the providers of a service.

use super::{Chain, Link, Reach, Vertex, Way};
use crate::check::analysis::errors::Errors;
use crate::check::analysis::program::Method;
use crate::check::analysis::summary::is_library;
use crate::link::Host;
use crate::static_host::Class;

/// A provider that is there. Each has the position of its unit.
#[derive(Clone, Copy)]
pub enum Provider {
    Unloadable(usize),
    /// With the index of its constructor.
    Class(usize, usize),
    /// With the index of its `provider` method.
    Factory(usize, usize),
}

pub(super) struct Service {
    pub class: Class,
    pub open: Errors,
    pub chain: Chain,
    providers: Vec<Provider>,
}

impl Reach<'_, '_> {
    /// Makes a service known, before anything is entered.
    pub fn offer(&mut self, service: &Class, provider: Option<Provider>) -> u32 {
        let position = *self
            .service_positions
            .entry(service.data.number)
            .or_insert_with(|| {
                self.services.push(Service {
                    class: service.clone(),
                    open: Errors::NONE,
                    chain: Chain::default(),
                    providers: Vec::new(),
                });
                self.services.len() as u32 - 1
            });
        self.services[position as usize].providers.extend(provider);
        position
    }

    pub(super) fn request(&mut self, service: &Class, way: Way) {
        if let Some(&position) = self.service_positions.get(&service.data.number) {
            self.arrive(Vertex::Service(position), way);
        }
    }

    /// Requests the services that the JDK looks for by itself.
    pub fn request_for_jdk(&mut self) {
        let host = self.program.host;
        for position in 0..self.services.len() {
            let class = self.services[position].class.clone();
            let mut modules = host.layer().modules().iter();
            let is_used = !host.dialect().has_modules()
                || modules.any(|it| it.declaration.uses.contains(class.name()));
            if is_library(&class) && is_used {
                self.request(
                    &class,
                    Way::new(Errors::UNGUARDED, None, Link::Root(Errors::UNGUARDED)),
                );
            }
        }
        self.settle();
    }

    pub(super) fn provide(&mut self, position: u32, way: Way) {
        let wrapped = way.by(Link::Provider(position));
        let wraps_linking = self
            .program
            .host
            .dialect()
            .service_loader_wraps_linkage_errors();
        for provider in self.services[position as usize].providers.clone() {
            let (unit, method) = match provider {
                Provider::Unloadable(unit) => {
                    self.load(unit, way);
                    continue;
                }
                Provider::Class(unit, method) | Provider::Factory(unit, method) => (unit, method),
            };
            if self.program.outcomes[unit].summary().is_none() {
                self.arrive(
                    Vertex::Initialised(unit as u32),
                    if wraps_linking { wrapped } else { way },
                );
                continue;
            }
            self.arrive(Vertex::Initialised(unit as u32), wrapped);
            self.arrive(Vertex::Method(Method::new(unit, method)), wrapped);
            if let Provider::Class(..) = provider {
                self.arrive(Vertex::Instantiated(unit as u32), way);
            }
        }
    }
}
