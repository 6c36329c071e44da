//! Builds the loop: read a character in either direction, split it into the variable's units, and visit each.

use crate::edit::Context;
use crate::ir::{Marked, Marker, is_between};
use crate::runtime::d::text::{DECODE_CHARACTER, DECODE_WIDE_CHARACTER, ENCODE_CHARACTER, Transcoding};
use crate::runtime::d::text::{decode_character_signature, encode_character_signature};
use llvm::{BasicBlock, Builder, Call, Compare, Function, Module, Type, Value};

fn decoder(module: Module, form: Transcoding) -> Option<(&'static str, Type)> {
    let name = if form.from == 1 { DECODE_CHARACTER } else { DECODE_WIDE_CHARACTER };
    (form.from < 4 && !form.is_reversed).then(|| (name, decode_character_signature(module)))
}

fn encoder(module: Module, form: Transcoding) -> Option<(&'static str, Type)> {
    (form.to == 1).then(|| (ENCODE_CHARACTER, encode_character_signature(module)))
}

/// The runtime's functions that the loop calls.
pub fn needs(module: Module, form: Transcoding) -> impl Iterator<Item = (&'static str, Type)> {
    decoder(module, form).into_iter().chain(encoder(module, form))
}

struct Loop<'a, 'b> {
    context: &'a Context<'b>,
    build: Builder,
    form: Transcoding,
    text: Value,
    /// Variables: where the character starts, how many units it has in the text, and the character.
    index: Value,
    step: Value,
    character: Value,
}

impl Loop<'_, '_> {
    fn constant(&self, number: u64) -> Value {
        self.build.module.integer(32).constant(number)
    }

    fn unit(&self, at: Value) -> Value {
        let (build, module) = (&self.build, self.build.module);
        let address = build.offset(build.extract(self.text, 1), build.mul(at, build.word(self.form.from)));
        build.resize(build.load_unaligned(module.integer(8 * self.form.from as u32), address), module.integer(32))
    }

    fn bits(&self, unit: Value, mask: u64, shift: u64) -> Value {
        self.build.shift_left(self.build.and(unit, self.constant(mask)), self.constant(shift))
    }

    /// Goes on only if `condition` holds.
    fn require(&self, condition: Value, otherwise: BasicBlock) {
        let next = self.build.new_basic_block();
        self.build.branch(condition, next, otherwise);
        self.build.move_to_end(next);
    }

    /// Each way of reading starts at a unit that is not ASCII, and leaves the builder where the character is known.
    fn read_forwards(&self, at: Value, first: Value, known: BasicBlock) {
        let (build, word) = (&self.build, self.build.module.word());
        let Some((name, signature)) = decoder(build.module, self.form) else { return };
        if self.form.from == 1 {
            let (other, next) = (build.new_basic_block(), build.add(at, build.word(1)));
            self.require(is_between(&self.build, first, 0xC2, 0xDF), other);
            self.require(build.compare(next, Compare::Less, build.extract(self.text, 0)), other);
            let second = self.unit(next);
            self.require(is_between(&self.build, second, 0x80, 0xBF), other);
            build.store(build.or(self.bits(first, 0x1F, 6), self.bits(second, 0x3F, 0)), self.character);
            build.store(build.word(2), self.step);
            build.jump(known);
            build.move_to_end(other);
        }
        let cursor = build.variable(word, "cursor");
        build.store(at, cursor);
        build.store(*build.call(self.context.declare(name, signature), &[self.text, cursor]), self.character);
        build.store(build.sub(build.load(word, cursor), at), self.step);
    }

    /// As in the runtime, hardly anything counts as invalid. What does, or is too long for a character, goes to `odd`.
    fn read_backwards(&self, last_at: Value, last: Value, known: BasicBlock, odd: BasicBlock) {
        let build = &self.build;
        let earlier = |count| {
            self.require(build.compare(build.word(count), Compare::AtMost, last_at), odd);
            let at = build.sub(last_at, build.word(count));
            build.store(at, self.index);
            self.unit(at)
        };
        if self.form.from == 2 {
            self.require(is_between(&self.build, last, 0xDC00, 0xDFFF), known);
            let high = build.shift_left(build.sub(earlier(1), self.constant(0xD7C0)), self.constant(10));
            build.store(build.add(high, build.sub(last, self.constant(0xDC00))), self.character);
        } else if self.form.from == 1 {
            self.require(is_between(&self.build, last, 0x80, 0xBF), odd);
            let mut low = self.bits(last, 0x3F, 0);
            for count in 1..4 {
                let unit = earlier(count);
                build.store(build.or(low, self.bits(unit, 0x3F >> count, 6 * count)), self.character);
                self.require(is_between(&self.build, unit, 0, 0xBF), known);
                low = build.or(low, self.bits(unit, 0x3F, 6 * count));
            }
            build.jump(odd);
            build.move_to_end(build.new_basic_block());
        }
    }

    /// Leaves the variable's units in `character`, the first lowest. None but the first is 0.
    fn encode(&self, encoded: BasicBlock) {
        let (build, module) = (&self.build, self.build.module);
        let character = build.load(module.integer(32), self.character);
        if let Some((name, signature)) = encoder(module, self.form) {
            let room = build.variable(character.ty(), "room");
            build.store(self.constant(0), room);
            build.call(self.context.declare(name, signature), &[build.pair(build.word(4), room), character]);
            build.store(build.load(character.ty(), room), self.character);
        } else if self.form.to == 2 {
            self.require(build.compare(self.constant(0xFFFF), Compare::Less, character), encoded);
            let offset = build.sub(character, self.constant(0x1_0000));
            let halves = build
                .or(self.bits(build.shift_right(offset, self.constant(10)), 0x3FF, 0), self.bits(offset, 0x3FF, 16));
            build.store(build.add(halves, self.constant(0xDC00_D800)), self.character);
        }
    }
}

/// Defines `i32 (text, the body's context)`. Returns its one call of the body.
pub fn whole_loop(context: &Context, function: Function, form: Transcoding, hook: Function, body: Function) -> Call {
    let (module, build) = (context.module, Builder::for_body(function));
    let [text, closure] = function.parameters().collect::<Vec<_>>()[..] else { unreachable!("two parameters") };
    let (word, wide, unit) = (module.word(), module.integer(32), module.integer(8 * form.to as u32));
    let [index, step, character, variable] = [word, word, wide, unit].map(|ty| build.variable(ty, "loop"));
    let state = Loop { context, build, form, text, index, step, character };
    let (build, length) = (&state.build, state.build.extract(text, 0));
    let [test, other, known, visit, advance, stop, done] = [(); 7].map(|()| build.new_basic_block());
    build.store(if form.is_reversed { length } else { build.word(0) }, index);
    build.jump(test);

    build.move_to_end(test);
    let next = build.load(word, index);
    state.require(
        if form.is_reversed { build.is_not_zero(next) } else { build.compare(next, Compare::Less, length) },
        done,
    );
    let at = build.sub(next, build.word(form.is_reversed.into()));
    let first = state.unit(at);
    [(at, index), (build.word(1), step), (first, character)]
        .into_iter()
        .for_each(|(value, to)| _ = build.store(value, to));
    build.branch_likely(build.compare(first, Compare::Less, wide.constant(0x80)), visit, other);

    build.move_to_end(other);
    if form.is_reversed {
        // The hook takes over, with the same indices.
        let odd = build.new_basic_block();
        state.read_backwards(at, first, known, odd);
        build.jump(known);
        build.move_to_end(odd);
        let rest = build.call(hook, &[build.pair(next, build.extract(text, 1)), build.pair(closure, *body)]);
        rest.mark(Marker::SlowPath);
        build.ret(Some(*rest));
    } else {
        state.read_forwards(at, first, known);
        build.jump(known);
    }
    build.move_to_end(known);
    state.encode(visit);
    build.jump(visit);

    // The body has the index by reference. One hook gives it a copy.
    build.move_to_end(visit);
    let units = build.load(wide, character);
    build.store(build.resize(units, unit), variable);
    let arguments = if form.has_index { vec![closure, index, variable] } else { vec![closure, variable] };
    let result = build.call(body, &arguments);
    state.require(build.is_zero(*result), stop);
    if form.to < 4 {
        let rest = build.shift_right(units, wide.constant(8 * form.to));
        build.store(rest, character);
        state.require(build.is_zero(rest), visit);
    }
    build.jump(advance);

    build.move_to_end(advance);
    if (form.from, form.to, form.is_reversed) == (4, 2, false) {
        build.store(build.add(at, build.word(1)), index);
    } else if !form.is_reversed {
        build.store(build.add(build.load(word, index), build.load(word, step)), index);
    }
    build.jump(test);

    build.move_to_end(stop);
    build.ret(Some(*result));
    build.move_to_end(done);
    build.ret(Some(wide.zero()));
    result
}
