//! BenchmarkDotNet's `-report.csv`.

use driftbook_model::Signal;

use super::{
    Metric, Results,
    dotnet::{self, Case},
};
use crate::{Content, Fault, Format, Match, Parsed, table::Sheet, units};

pub const FORMAT: Format = Format {
    name: "benchmarkdotnet-csv",
    title: "BenchmarkDotNet CSV",
    signal: Signal::Benchmark,
    recognise: |content| {
        // Anyone's table may have a method and a mean.
        let fit = |third| Sheet::recognise(content, &["method", "mean", third]);
        let has_times = || {
            let head = &content.text()[..content.text().floor_char_boundary(1 << 15)];
            [" ns", " us", " μs", " µs", " ms", " s"].iter().any(|unit| head.contains(unit))
        };
        match fit("job") {
            Match::No if has_times() => fit("error"),
            fit => fit,
        }
    },
    parse,
};

const IDENTITY: [&str; 6] = ["", "Namespace", "Type", "Method", "Job", "Categories"];
/// A job's. Any other column before `Mean` is a parameter.
const SETTINGS: &str = "Affinity AllowVeryLargeObjects AnalyzeLaunchVariance Arguments \
    BuildConfiguration Clock Concurrent CpuGroups EngineFactory EnvironmentVariables EvaluateOverhead \
    Force HeapAffinitizeMask HeapCount InvocationCount IsBaseline IsMutator IterationCount \
    IterationTime Jit LargeAddressAware LaunchCount MaxAbsoluteError MaxIterationCount \
    MaxRelativeError MaxWarmupIterationCount MemoryRandomization MinInvokeCount MinIterationCount \
    MinIterationTime MinWarmupIterationCount NoAffinitize NuGetReferences OutlierMode Platform \
    PowerPlanMode RemoveOutliers RetainVm RunStrategy Runtime Server TargetCount Toolchain \
    UnrollFactor WarmupCount";
/// The usual columns of results.
const RESULTS: &str = "Allocated AllocRatio CodeSize Error Gen0 Gen1 Gen2 Mean Median Op/s Rank Ratio \
    RatioSD StdDev StdErr";

fn is_among(names: &str, name: &str) -> bool {
    let name = units::split(name).0.replace(' ', "");
    names.split(' ').any(|own| own.eq_ignore_ascii_case(&name))
}

fn case(sheet: &Sheet, row: usize, mean: usize) -> Case<'_> {
    // The Markdown report sets some rows in bold.
    let cell = |column| sheet.cell(row, column).trim_matches('*');
    let text = |name| sheet.column(name).map_or("", cell);
    // Where `Method` no longer comes before `Mean`, the order tells nothing.
    let end = if sheet.column("method") < Some(mean) { mean } else { usize::MAX };
    let (settings, parameters) = (sheet.columns().take(end))
        .filter(|(_, name)| !IDENTITY.iter().any(|own| own.eq_ignore_ascii_case(name)))
        .filter(|(_, name)| !is_among(RESULTS, name))
        .map(|(column, name)| (name, cell(column)))
        // That marks a parameter of another method.
        .filter(|(_, value)| *value != "?")
        .partition(|(name, _)| is_among(SETTINGS, name));
    let class = dotnet::class(text("namespace"), text("type"));
    Case { class, method: text("method"), parameters, job: text("job"), settings }
}

/// Its kilobyte is 1024 bytes, and its dash is nothing allocated.
fn allocated(sheet: &Sheet, row: usize) -> Result<Option<f64>, Fault> {
    let Some(column) = sheet.column("allocated") else { return Ok(None) };
    let Some((value, unit)) = sheet.quantity(row, column)? else {
        return Ok((sheet.cell(row, column).trim_matches('*') == "-").then_some(0.0));
    };
    let power = ["B", "KB", "MB", "GB", "TB"].iter().position(|own| own.eq_ignore_ascii_case(unit));
    let power = power.ok_or_else(|| sheet.fault(row, "its Allocated has no unit of size"))?;
    Ok(Some(value * 1024_f64.powi(power as i32)))
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let sheet = Sheet::read(content, &["method", "mean"])?.with_numbers_in(|name| {
        ["mean", "error", "stddev", "allocated"].iter().any(|own| name.starts_with(own))
    })?;
    let mean = sheet.column("mean").unwrap_or_default();
    let rows: Vec<_> = sheet.rows().collect();
    let cases: Vec<_> = rows.iter().map(|row| case(&sheet, *row, mean)).collect();
    let mut results = Results::default();
    for (row, benchmark) in rows.into_iter().zip(dotnet::names(&cases, &mut results)) {
        let Some((value, unit)) = sheet.quantity(row, mean)? else {
            results.leave_out(&benchmark, "that failed");
            continue;
        };
        let time = Some(Metric::of_unit(if unit == "m" { "min" } else { unit }));
        let time = time.filter(Metric::is_time);
        let time = time.ok_or_else(|| sheet.fault(row, "its Mean has no unit of time"))?;
        results.summary(&benchmark, &time, value);
        if let Some(bytes) = allocated(&sheet, row)? {
            results.summary(&benchmark, &Metric::of_unit("B/op"), bytes);
        }
    }
    let mut parsed = results.finish(|_| ())?;
    parsed.warnings.extend(sheet.column("type").is_none().then(|| {
        "it does not name its class, so methods of one name in two classes share a series; \
         BenchmarkDotNet's JSON and its --join report name it"
            .into()
    }));
    Ok(parsed)
}
