//! Finding the chain of references that keeps a loader alive.

use std::collections::VecDeque;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use crate::names::Name;
use crate::vm::{Edge, Klass, Obj, Ref, Root, Shape, Vm};

enum Holder {
    Root(Root),
    Object(Obj, Edge),
}

/// For each strongly reachable object, the last link of a shortest chain from a root.
pub(super) struct Holders(HashMap<Obj, Holder>);

impl Holders {
    pub(super) fn of_heap(vm: &Vm) -> Self {
        let (mut holders, mut pending) = (HashMap::new(), VecDeque::new());
        let mut reach = |pending: &mut VecDeque<Obj>, object, holder| {
            if let Entry::Vacant(entry) = holders.entry(object) {
                entry.insert(holder);
                pending.push_back(object);
            }
        };
        vm.for_each_root(|root, object| reach(&mut pending, object, Holder::Root(root)));
        while let Some(object) = pending.pop_front() {
            vm.for_each_edge(object, |edge, target| {
                reach(&mut pending, target, Holder::Object(object, edge))
            });
        }
        Self(holders)
    }

    /// The chain to `loader`, if it is alive. It starts at a static of a class that is never unloaded, if it passes
    /// one, since how the JDK holds such a class explains nothing.
    pub(super) fn chain(
        &self,
        loader: Obj,
        is_permanent: impl Fn(Klass) -> bool,
    ) -> Option<Vec<String>> {
        let (mut links, mut object) = (Vec::new(), loader);
        loop {
            match *self.0.get(&object)? {
                Holder::Root(root) => {
                    links.push(format!(
                        "{} holds {}",
                        describe_root(root),
                        describe(object)
                    ));
                    break;
                }
                Holder::Object(holder, edge) => {
                    links.push(format!(
                        "{} {}",
                        describe_edge(holder, edge),
                        describe(object)
                    ));
                    if matches!(edge, Edge::Static(_))
                        && holder.mirrored().klass().is_some_and(&is_permanent)
                    {
                        break;
                    }
                    object = holder;
                }
            }
        }
        links.reverse();
        Some(links)
    }
}

fn describe(object: Obj) -> String {
    if object.klass().shape == Shape::Mirror
        && let Some(klass) = object.mirrored().klass()
    {
        format!("the class {}", klass.java_name())
    } else if object.klass().is_array() {
        "an array".to_owned()
    } else {
        format!("an instance of {}", object.klass().java_name())
    }
}

fn describe_root(root: Root) -> String {
    let name = |thread: Ref| {
        thread
            .and_then(|thread| thread.field::<Ref>("name"))
            .map(Obj::text)
            .unwrap_or_default()
    };
    match root {
        Root::Vm => "the VM".to_owned(),
        Root::Thread(thread) => format!("thread \"{}\"", name(thread)),
        Root::Frame(thread, method) => {
            format!(
                "{}.{}, running in thread \"{}\",",
                method.klass.java_name(),
                Name::from(method.name()),
                name(thread)
            )
        }
    }
}

fn describe_edge(holder: Obj, edge: Edge) -> String {
    match edge {
        Edge::Field(offset) => {
            let mut ancestry = holder
                .klass()
                .ancestry()
                .map(Klass::of)
                .collect::<Vec<_>>()
                .into_iter();
            match ancestry.find_map(|klass| field_at(klass, offset, false)) {
                Some(field) => format!("whose field {field} is"),
                None => "which holds".to_owned(),
            }
        }
        Edge::Static(offset) => {
            let field = holder
                .mirrored()
                .klass()
                .and_then(|klass| Some((klass, field_at(klass, offset, true)?)));
            field.map_or_else(String::new, |(klass, field)| {
                format!("the static {}.{field} is", klass.java_name())
            })
        }
        Edge::Element(index) => format!("whose element {index} is"),
        Edge::Class => "which belongs to".to_owned(),
        Edge::UsedByClass => "which uses".to_owned(),
        Edge::HeldByLoader => "which has loaded".to_owned(),
    }
}

fn field_at(klass: Klass, offset: u32, is_static: bool) -> Option<Name> {
    let mut fields = klass.fields().iter().zip(&klass.offsets);
    Some(
        fields
            .find(|&(field, &at)| at == offset && field.access.is_static() == is_static)?
            .0
            .name
            .into(),
    )
}
