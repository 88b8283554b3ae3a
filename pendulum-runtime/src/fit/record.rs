//! A table as a record: its times, what was measured, and the inputs.

use core::ops::Range;

use super::problem::Free;
use crate::Error;
use crate::model::Description;
use crate::numerics::sort;
use crate::table::Table;

/// Times from here on are the stamps of a calendar's clock, and from the second on not in seconds.
const STAMPS: [f64; 2] = [1e8, 1e11];

/// What the user says about the columns.
#[derive(Default)]
pub struct Naming {
    /// Each is our name, and a table's.
    pub aliases: Vec<[String; 2]>,
    /// The inputs that are not held.
    pub smooth: Vec<String>,
}

/// Its rows are those of the table that have a time.
pub struct Record {
    /// The times as the table has them, and as the model counts them.
    pub stamps: Vec<f64>,
    pub times: Vec<f64>,
    pub channels: Vec<Channel>,
    pub inputs: Vec<Input>,
    /// The rows that hold a sample.
    pub sampled: Vec<usize>,
    /// The rows at which an input changes.
    pub changes: Vec<usize>,
}

/// The samples of one coordinate or rate. A row without one has NaN.
pub struct Channel {
    /// Its place in a state.
    pub entry: usize,
    pub values: Vec<f64>,
    /// The values of an angle that was wrapped, with their turns put back.
    pub unwrapped: Option<Vec<f64>>,
    /// The runs of rows in which the reading stands still for long, each with its number of samples.
    pub standstills: Vec<(Range<usize>, usize)>,
}

/// The value of a parameter from each row on.
pub struct Input {
    pub parameter: usize,
    pub values: Vec<f64>,
}

impl Channel {
    pub fn continuous(&self) -> &[f64] {
        self.unwrapped.as_ref().unwrap_or(&self.values)
    }

    /// An encoder at rest repeats one rounding error, so a standstill is one sample. Returns this
    /// row's share of a sample, and whether it is the one that counts.
    pub fn share(&self, row: usize) -> (f64, bool) {
        let next = self.standstills.partition_point(|(rows, _)| rows.end <= row);
        let run = self.standstills.get(next).filter(|(rows, _)| rows.start <= row);
        run.map_or((1.0, true), |(rows, count)| ((*count as f64).recip(), rows.start == row))
    }
}

impl Naming {
    /// Fails on a name that the model lacks, or that no table has.
    pub fn check(&self, description: &Description, tables: &[&Table]) -> Result<(), Error> {
        for [name, theirs] in &self.aliases {
            let is_known = name == "t"
                || description.columns().any(|column| column == *name)
                || description.parameters.contains(&name.as_str());
            if !is_known {
                let known = description.columns().collect::<Vec<_>>().join(", ");
                return Err(Error::UnknownColumn { name: name.clone(), known });
            }
            if !tables.iter().any(|table| table.has(theirs)) {
                let first = tables.first().map(|table| table.numbers_with_gaps(theirs));
                first.transpose().map_err(|cause| invalid(1, cause.to_string()))?;
            }
        }
        for name in &self.smooth {
            description.parameter_index(name)?;
            if !tables.iter().any(|table| self.find(table, name, false).is_some()) {
                return Err(invalid(1, format!("`{name}` is to be smooth, but no record has it")));
            }
        }
        Ok(())
    }

    /// What a table calls a quantity. A column that stands for another does not count.
    fn find<'a>(&'a self, table: &Table, name: &'a str, in_any_case: bool) -> Option<&'a str> {
        let mut aliases = self.aliases.iter().rev().filter(|alias| alias[0] == name);
        let alias = aliases.find(|alias| table.has(&alias[1])).map(|alias| alias[1].as_str());
        let is_there = table.names().any(|known| known == name) || in_any_case && table.has(name);
        let is_taken = self.aliases.iter().any(|alias| alias[1] == name);
        alias.or((is_there && !is_taken).then_some(name))
    }
}

fn invalid(record: usize, problem: String) -> Error {
    Error::InvalidRecord { record, problem }
}

/// A column with a number or NaN for each row of the table.
fn numbers(table: &Table, record: usize, name: &str) -> Result<Vec<f64>, Error> {
    let column = table.numbers_with_gaps(name).map_err(|cause| invalid(record, cause.to_string()));
    let mut values = column?.to_vec();
    if let Some(row) = values.iter().position(|value| value.is_infinite()) {
        return Err(invalid(record, format!("`{name}` is infinite in row {}", row + 1)));
    }
    values.resize(table.rows(), f64::NAN);
    Ok(values)
}

impl Record {
    /// `number` counts from 1.
    pub fn read(
        table: &Table,
        number: usize,
        description: &Description,
        naming: &Naming,
    ) -> Result<Self, Error> {
        let missing = |what: String| {
            let known = table.names().collect::<Vec<_>>().join("`, `");
            let remedy = "say which is which with `column`";
            invalid(number, format!("it has {what}; its columns are `{known}`; {remedy}"))
        };
        let time = naming.find(table, "t", true).ok_or_else(|| missing("no time `t`".into()))?;
        let stamps = numbers(table, number, time)?;
        let (mut channels, mut inputs) = (Vec::new(), Vec::new());
        for (entry, name) in description.columns().enumerate() {
            if let Some(theirs) = naming.find(table, &name, true) {
                channels.push(Channel {
                    entry,
                    values: numbers(table, number, theirs)?,
                    unwrapped: None,
                    standstills: Vec::new(),
                });
            }
        }
        if channels.is_empty() {
            let ours = description.columns().collect::<Vec<_>>().join("`, `");
            return Err(missing(format!("none of `{ours}`")));
        }
        for (parameter, name) in description.parameters.iter().enumerate() {
            if let Some(theirs) = naming.find(table, name, false) {
                inputs.push(Input { parameter, values: numbers(table, number, theirs)? });
            }
        }
        let (times, sampled, changes) = Default::default();
        let mut record = Self { stamps, times, channels, inputs, sampled, changes };
        record.set_clock(number)?;
        record.fill_inputs(number, description, naming)?;
        record.index_samples(description);
        Ok(record)
    }

    /// Drops the rows without a time, which have to be blank, and checks the others.
    fn set_clock(&mut self, record: usize) -> Result<(), Error> {
        let channels = self.channels.iter_mut().map(|channel| &mut channel.values);
        let mut columns: Vec<_> =
            channels.chain(self.inputs.iter_mut().map(|input| &mut input.values)).collect();
        let mut before = f64::NEG_INFINITY;
        for (row, &t) in self.stamps.iter().enumerate() {
            if t < before {
                return Err(Error::TimeRunsBackward { record, row: row + 1, before, t });
            }
            if t.is_nan() && columns.iter().any(|values| !values[row].is_nan()) {
                return Err(invalid(record, format!("row {} has values, but no time", row + 1)));
            }
            before = before.max(t);
        }
        for values in &mut columns {
            let mut stamps = self.stamps.iter();
            values.retain(|_| stamps.next().is_some_and(|t| !t.is_nan()));
        }
        self.stamps.retain(|t| !t.is_nan());
        let first = self.stamps.first().copied().unwrap_or(0.0);
        if first.abs() >= STAMPS[1] {
            return Err(invalid(
                record,
                format!("it starts at t = {first:e}, but times must be in seconds"),
            ));
        }
        let origin = if first.abs() >= STAMPS[0] { first } else { 0.0 };
        self.times = self.stamps.iter().map(|t| t - origin).collect();
        Ok(())
    }

    /// Gives the inputs a value in every row. Samples from before their first are dropped.
    fn fill_inputs(
        &mut self,
        record: usize,
        description: &Description,
        naming: &Naming,
    ) -> Result<(), Error> {
        for Input { parameter, values } in &mut self.inputs {
            let name = description.parameters[*parameter];
            let known: Vec<_> = (0..values.len()).filter(|&row| !values[row].is_nan()).collect();
            let (Some(&first), Some(&last)) = (known.first(), known.last()) else {
                return Err(invalid(record, format!("the input `{name}` has no values")));
            };
            if description.shaping.contains(parameter)
                && known.iter().any(|&row| values[row] != values[first])
            {
                let problem = format!(
                    "the input `{name}` changes, which would make the support or a link jump; record \
                     a force or an acceleration in its place"
                );
                return Err(invalid(record, problem));
            }
            let (is_smooth, ends) =
                (naming.smooth.iter().any(|other| other == name), [values[first], values[last]]);
            for pair in known.windows(2) {
                let (own, next) = (values[pair[0]], values[pair[1]]);
                values[pair[0]..pair[1]].fill(if is_smooth { own.midpoint(next) } else { own });
            }
            values[..first].fill(ends[0]);
            values[last..].fill(ends[1]);
            // One that never changes, as a setting in the first row, is known throughout.
            if values.iter().any(|&value| value != ends[0]) {
                let unknown = self.times.partition_point(|&t| t < self.times[first]);
                self.channels
                    .iter_mut()
                    .for_each(|channel| channel.values[..unknown].fill(f64::NAN));
            }
        }
        let changes = |&row: &usize| {
            self.inputs.iter().any(|input| input.values[row] != input.values[row - 1])
        };
        self.changes = (1..self.times.len()).filter(changes).collect();
        Ok(())
    }

    fn index_samples(&mut self, description: &Description) {
        // A run's table has the time of an impact twice. The model's own falls a little to either side.
        let rates = self.channels.iter_mut().filter(|channel| channel.entry >= description.size());
        for channel in rates.filter(|_| description.may_jump()) {
            for row in (1..self.times.len()).filter(|&row| self.times[row] == self.times[row - 1]) {
                channel.values[row - 1..=row].fill(f64::NAN);
            }
        }
        self.channels.retain(|channel| channel.values.iter().any(|value| !value.is_nan()));
        self.sampled = (0..self.times.len()).filter(|&row| self.samples_in(row) > 0).collect();
    }

    pub fn require_none_free(&self, record: usize, free: &[Free]) -> Result<(), Error> {
        let is_input = |one: &&Free| self.inputs.iter().any(|input| input.parameter == one.index);
        let Some(Free { name, .. }) = free.iter().find(is_input) else { return Ok(()) };
        Err(invalid(record, format!("`{name}` is free, but has a column, which makes it an input")))
    }

    pub fn find_standstills(&mut self, shortest: f64) {
        for index in 0..self.channels.len() {
            let (rows, values) =
                (self.rows_of(&self.channels[index]), &self.channels[index].values);
            let runs = rows.chunk_by(|&a, &b| values[a] == values[b]);
            let runs = runs.map(|run| (run[0]..run[run.len() - 1] + 1, run.len()));
            let is_long =
                |rows: &Range<usize>| self.times[rows.end - 1] - self.times[rows.start] > shortest;
            self.channels[index].standstills = runs.filter(|(rows, _)| is_long(rows)).collect();
        }
    }

    pub fn samples_in(&self, row: usize) -> usize {
        self.channels.iter().filter(|channel| !channel.values[row].is_nan()).count()
    }

    pub fn samples(&self) -> usize {
        self.sampled.iter().map(|&row| self.samples_in(row)).sum()
    }

    /// From the first sample to the last.
    pub fn duration(&self) -> f64 {
        let ends = self.sampled.first().zip(self.sampled.last());
        ends.map_or(0.0, |(&first, &last)| self.times[last] - self.times[first])
    }

    /// Each input's parameter, with its value from this row on.
    pub fn inputs_at(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        self.inputs.iter().map(move |input| (input.parameter, input.values[row]))
    }

    /// The rows in which a channel has a sample.
    pub fn rows_of(&self, channel: &Channel) -> Vec<usize> {
        self.sampled.iter().copied().filter(|&row| !channel.values[row].is_nan()).collect()
    }

    /// The median time between these rows, or 0 if they span none.
    pub fn spacing(&self, rows: &[usize]) -> f64 {
        let steps = rows.windows(2).map(|pair| self.times[pair[1]] - self.times[pair[0]]);
        // A few hundred tell the median well enough. A prime stride falls in with no pattern.
        let stride =
            [1, 7, 61, 499].into_iter().rfind(|stride| rows.len() > 100 * stride).unwrap_or(1);
        let mut steps: Vec<_> = steps.filter(|&step| step > 0.0).step_by(stride).collect();
        sort(&mut steps, f64::total_cmp);
        steps.get(steps.len() / 2).copied().unwrap_or(0.0)
    }
}
