//! The option `profile`: the program counts what each site still takes from the heap, and appends that to a file
//! when it exits.

use super::sweep::{callers_of, calls_in};
use crate::edit::{Cleanup, Context};
use crate::ir::repeat;
use crate::runtime::d::blocks::GcCall;
use crate::runtime::d::names::{is_d, is_runtime_code, original_name};
use crate::runtime::source_location;
use llvm::{Builder, Call, Function, Location, Type, Value};

/// The first line of each module's part of the file.
const HEADER: &str = "# drtopt profile 2\n";

/// A builder after the call, whether the call took anything from the heap, and how many bytes.
fn measure(context: &Context, call: Call) -> (Builder, Value, Value) {
    let wide = context.module.integer(64);
    let allocation = context.runtime.allocation(call).and_then(Result::ok);
    // What else a hook of D's allocates, only its collector knows.
    let asks = allocation.is_none() && is_d(context.module) && context.runtime.can_call(&[GcCall::AllocatedBytes]);
    let total = asks.then(|| context.gc_call(GcCall::AllocatedBytes));
    let before = total.map(|total| *Builder::before(*call).call(total, &[]));
    let build = Builder::after(call);
    let (took, bytes) = match (allocation, total.zip(before)) {
        (_, Some((total, before))) => {
            let bytes = build.sub(*build.call(total, &[]), before);
            (build.is_not_zero(bytes), bytes)
        }
        (allocation, None) => {
            (build.truth(true), allocation.map_or(wide.zero(), |it| build.resize(it.size(&build), wide)))
        }
    };
    (build, took, bytes)
}

fn writer(context: &Context, path: &str, counters: Value, names: &[Value]) -> Option<Function> {
    let module = context.module;
    let (pointer, int, wide) = (module.pointer(), module.integer(32), module.integer(64));
    let open = module.declare("fopen", Type::function(pointer, &[pointer; 2], false))?;
    let print = module.declare("fprintf", Type::function(int, &[pointer; 2], true))?;
    let close = module.declare("fclose", Type::function(int, &[pointer], false))?;
    let complain = module.declare("perror", Type::function(module.void(), &[pointer], false))?;
    let text = |text: &str| module.add_c_string("drtopt.text", text);
    let table = module.add_constant("drtopt.sites", pointer.constant_array(names));
    Some(context.helper("drtopt.write_profile", module.void(), &[], |build, _| {
        let file = *build.call(open, &[text(path), text("a")]);
        let (failed, opened) = (build.new_basic_block(), build.new_basic_block());
        build.branch(build.is_zero(file), failed, opened);
        build.move_to_end(failed);
        build.call(complain, &[text(&format!("drtopt: cannot write the profile {path}"))]);
        build.ret(None);
        build.move_to_end(opened);
        build.call(print, &[file, text(HEADER)]);
        repeat(build, build.word(names.len() as u64), |index| {
            let row = build.offset(counters, build.mul(index, build.word(16)));
            let (calls, bytes) = (build.load(wide, row), build.load(wide, build.field(row, 8)));
            let name = build.load(pointer, build.offset(table, build.mul(index, build.word(module.pointer_bytes()))));
            let format = build.select(build.is_zero(calls), text(""), text("%llu\t%llu\t%s\n"));
            build.call(print, &[file, format, calls, bytes, name]);
        });
        build.call(close, &[file]);
        build.ret(None);
    }))
}

pub fn run(context: &Context, path: &str) {
    let (module, wide) = (context.module, context.module.integer(64));
    let mut sites: Vec<_> =
        callers_of(context, |_| true).into_iter().flat_map(|caller| calls_in(context, caller, |_| true)).collect();
    sites.retain(|&call| context.runtime.is_site(call) && !is_runtime_code(call.basic_block().function().name()));
    if sites.is_empty() {
        return;
    }
    let name = |call: &Call| {
        let location = source_location(**call);
        let place = location.map_or("?".into(), |place| place.to_string());
        let callers = String::from_iter(location.into_iter().flat_map(Location::callers).map(|it| format!("\t{it}")));
        let function = call.basic_block().function();
        module.add_c_string(
            "drtopt.site",
            &format!("{place}\t{}{callers}", original_name(function.name()).split('.').next().unwrap_or_default()),
        )
    };
    let counters = module.add_variable("drtopt.counters", wide.array(2 * sites.len() as u64).zero());
    counters.set_alignment(8);
    let Some(writer) = writer(context, path, counters, &sites.iter().map(name).collect::<Vec<_>>()) else {
        return module.report_error("drtopt: option `profile` needs the C library's fopen, fprintf, fclose and perror");
    };
    module.run_at_exit(writer);
    for (call, row) in sites.into_iter().zip(0..) {
        let (build, took, bytes) = measure(context, call);
        build.atomic_add(build.field(counters, 16 * row), build.resize(took, wide));
        build.atomic_add(build.field(counters, 16 * row + 8), bytes);
        context.changed(call.basic_block().function(), Cleanup::None);
    }
}
