//! Precise mark and sweep, with `java.lang.ref` and the unloading of classes (JLS 12.6, 12.7).

use super::space::Marks;
use super::{Obj, Ref};
use crate::link::LoaderRef;
use crate::vm::runtime::{Key, Strength};
use crate::vm::threads::Wait;
use crate::vm::{Klass, Method, Shape, Vm};

/// Why an object is alive whatever refers to it.
#[derive(Clone, Copy)]
pub enum Root {
    /// The boot loader's classes and modules, and what the VM itself holds.
    Vm,
    /// A running thread, or what a native method of it holds.
    Thread(Ref),
    /// A frame of a thread: its locals, its stack, and its method's class.
    Frame(Ref, Method),
}

/// How one object keeps another alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    /// The instance field at this offset.
    Field(u32),
    /// The static field at this offset of a `Class` object.
    Static(u32),
    Element(usize),
    /// An object's class.
    Class,
    /// A class's supertype, array class or nest host, or a constant that it resolved.
    UsedByClass,
    /// A class that a loader defined or initiated, or one of its modules.
    HeldByLoader,
}

struct Marker<'a> {
    vm: &'a Vm,
    marks: Marks,
    pending: Vec<Obj>,
    /// The `Reference` objects whose referents were not followed.
    references: Vec<(Obj, Strength)>,
    clears_soft: bool,
}

impl Marker<'_> {
    #[inline]
    fn mark(&mut self, object: Obj) {
        if self.marks.insert(object) {
            self.pending.push(object);
        }
    }

    fn drain(&mut self) {
        let vm = self.vm;
        while let Some(object) = self.pending.pop() {
            self.marks.keep_memory(object);
            vm.for_each_edge(object, |_, target| self.mark(target));
            if let Shape::Reference(strength) = object.klass().shape
                && let Some(referent) = object.key(Key::Referent).get::<Ref>()
            {
                // A finalizer that has been queued points at itself, and holds its object until it has run.
                let is_strong = match strength {
                    Strength::Soft => !self.clears_soft,
                    Strength::Final => object.field::<Ref>("next").is_some(),
                    Strength::Weak | Strength::Phantom => false,
                };
                if is_strong {
                    self.mark(referent)
                } else {
                    self.references.push((object, strength))
                }
            }
        }
    }

    /// Takes out the references of these strengths, and gives those whose referents are dead.
    fn take_dead(&mut self, strengths: &[Strength]) -> Vec<Obj> {
        let taken = self
            .references
            .extract_if(.., |(_, strength)| strengths.contains(strength));
        let is_dead = |reference: &Obj| {
            reference
                .key(Key::Referent)
                .get::<Ref>()
                .is_some_and(|to| !self.marks.contains(to))
        };
        taken
            .map(|(reference, _)| reference)
            .filter(is_dead)
            .collect()
    }

    /// Gives the references to queue.
    fn process_references(&mut self) -> Vec<Obj> {
        let mut cleared = self.take_dead(&[Strength::Soft, Strength::Weak]);
        let finalizers = self.take_dead(&[Strength::Final]);
        for &finalizer in &finalizers {
            finalizer.set_field("next", Some(finalizer));
            finalizer
                .key(Key::Referent)
                .get::<Ref>()
                .into_iter()
                .for_each(|referent| self.mark(referent));
        }
        self.drain();
        cleared.extend(self.take_dead(&[Strength::Soft, Strength::Weak, Strength::Phantom]));
        cleared
            .iter()
            .for_each(|reference| reference.key(Key::Referent).set::<Ref>(None));
        cleared.extend(finalizers);
        cleared
    }
}

impl Vm {
    pub fn for_each_root(&self, mut visit: impl FnMut(Root, Obj)) {
        for_each_held(&self.boot_loader, &mut |object| visit(Root::Vm, object));
        let pending = self.pending_references.get();
        self.permanent
            .borrow()
            .iter()
            .copied()
            .chain(pending)
            .for_each(|object| visit(Root::Vm, object));
        for thread in self.scheduler.threads() {
            let owner = thread.object.get();
            let roots = thread.roots.borrow();
            let held = roots
                .iter()
                .copied()
                .chain(owner)
                .chain(thread.scoped_value_cache.get())
                .chain(thread.stop_request.get());
            held.for_each(|object| visit(Root::Thread(owner), object));
            thread
                .stack
                .for_each_reference(|method, object| visit(Root::Frame(owner, method), object));
        }
    }

    /// Visits what `object` keeps alive, which leaves out the referent of a `Reference`.
    #[inline]
    pub fn for_each_edge(&self, object: Obj, mut visit: impl FnMut(Edge, Obj)) {
        let klass = object.klass();
        let mut visit =
            |edge, target: Ref| target.into_iter().for_each(|target| visit(edge, target));
        visit(Edge::Class, klass.mirror_if_made());
        for &offset in &klass.references {
            // SAFETY: the class has a reference there.
            visit(Edge::Field(offset), unsafe { object.get(offset) });
        }
        match klass.shape {
            Shape::References => {
                object
                    .elements::<Ref>()
                    .iter()
                    .enumerate()
                    .for_each(|(index, to)| visit(Edge::Element(index), to));
            }
            Shape::Mirror => {
                let Some(mirrored) = object.mirrored().klass() else {
                    return;
                };
                for &offset in &mirrored.static_references {
                    // SAFETY: its `Class` object has a reference there.
                    visit(Edge::Static(offset), unsafe { object.get(offset) });
                }
                let related = mirrored
                    .supertypes()
                    .map(Klass::of)
                    .chain(mirrored.array.get());
                related.for_each(|class| visit(Edge::UsedByClass, class.mirror_if_made()));
                mirrored
                    .held
                    .borrow()
                    .iter()
                    .for_each(|&held| visit(Edge::UsedByClass, Some(held)));
            }
            Shape::Loader => {
                if let Some(loader) = self.loaders.borrow().get(&object) {
                    for_each_held(loader, &mut |held| visit(Edge::HeldByLoader, Some(held)));
                }
            }
            Shape::Instance | Shape::Primitives | Shape::Reference(_) => {}
        }
    }

    /// Frees what is unreachable, and with `clears_soft` what is only softly reachable too.
    pub fn collect(&self, clears_soft: bool) {
        let (start, used) = (std::time::Instant::now(), self.heap.used());
        let marks = self.heap.new_marks();
        let mut marker = Marker {
            vm: self,
            marks,
            pending: Vec::new(),
            references: Vec::new(),
            clears_soft,
        };
        self.for_each_root(|_, object| marker.mark(object));
        marker.drain();
        for reference in marker.process_references() {
            reference.set_field(
                "discovered",
                self.pending_references.replace(Some(reference)),
            );
        }
        if self.pending_references.get().is_some() {
            self.wake_all(|wait| wait == Wait::References);
        }
        let marks = marker.marks;
        self.interned
            .borrow_mut()
            .retain(|string| marks.contains(*string));
        self.deep_backtraces
            .borrow_mut()
            .retain(|backtrace| marks.contains(*backtrace));
        self.unload_classes(|object| !marks.contains(object));
        let outside = self
            .classes
            .borrow()
            .iter()
            .map(|owned| owned.klass().footprint())
            .sum();
        // SAFETY: every root was marked from, and the weak tables have been purged.
        unsafe { self.heap.sweep(&marks, outside, self.collects_always.get()) };
        self.statistics.note_collection(start, used);
    }

    fn unload_classes(&self, is_dead: impl Fn(Obj) -> bool) {
        self.revert_provisional();
        let mut classes = self.classes.borrow_mut();
        let dead: Vec<_> = classes
            .extract_if(.., |owned| {
                owned.klass().mirror_if_made().is_some_and(&is_dead)
            })
            .collect();
        drop(classes);
        self.statistics
            .note_unloading(dead.iter().map(|owned| owned.klass()));
        if let Some(observer) = &self.observer {
            dead.iter()
                .for_each(|owned| observer.unloading(self, owned.klass()));
            observer.collected(&is_dead);
        }
        let loaders: Vec<_> = self
            .loaders
            .borrow_mut()
            .extract_if(|&object, _| is_dead(object))
            .collect();
        loaders.iter().for_each(|(_, loader)| loader.unload(self));
        if !dead.is_empty() {
            self.dispatch.clear();
        }
        // Subclasses go first, so that a deep hierarchy is not dropped by recursion.
        dead.into_iter().rev().for_each(drop);
    }
}

fn for_each_held(loader: &LoaderRef<Vm>, visit: &mut dyn FnMut(Obj)) {
    loader.for_each_recorded(|class| {
        Klass::of(class)
            .mirror_if_made()
            .into_iter()
            .for_each(&mut *visit)
    });
    loader.data.held.borrow().iter().copied().for_each(visit);
}
