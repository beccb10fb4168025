//! Figures along the genome: single SNPs, pairs of loci, and LD.

use interloci_core::ld::Disequilibrium;
use interloci_core::study::{GenotypeSource, Study, Variant, in_genome_order};
use interloci_core::text::counted;

use super::Figure;
use super::canvas::{BLUE, CENTRE, Canvas, FAINT, GREY, INK, LEFT, Mark, RED, WIDTH, shortened};
use super::plot::{Axis, Plot, span};
use crate::methods::Verdict::{Interaction, Joint, Linked, Scale, Unchecked};
use crate::methods::{Findings, Pair};
use crate::report::words::number_of;

const MAX_IN_TRIANGLE: usize = 14;

/// An axis with the variants at even steps, since many files have no true positions.
pub struct Genome {
    /// Each variant's step, and whether its chromosome is an odd one.
    places: Vec<(f64, bool)>,
    /// The middle of each chromosome, and its name.
    ticks: Vec<(f64, String)>,
}

impl Genome {
    pub fn of(variants: &[Variant]) -> Self {
        let mut places = vec![(0.0, false); variants.len()];
        let (mut ticks, mut start) = (Vec::new(), 0.0);
        for members in in_genome_order(variants) {
            for (step, &variant) in members.iter().enumerate() {
                places[variant as usize] = (start + step as f64 + 0.5, ticks.len() % 2 == 0);
            }
            let name = shortened(&variants[members[0] as usize].chromosome, 8);
            ticks.push((start + members.len() as f64 / 2.0, name));
            start += members.len() as f64;
        }
        Self { places, ticks }
    }

    fn axis(&self) -> Axis {
        let ends = [0.0, self.places.len() as f64];
        if self.ticks.len() != 1 {
            return Axis { label: "Chromosome".into(), ends, ticks: self.ticks.clone() };
        }
        let mut axis = Axis::new("SNPs, in order", ends);
        axis.ticks.retain(|tick| tick.0 <= ends[1]);
        Axis { ends, ..axis }
    }

    /// A Manhattan plot that marks the `causal` SNPs if they are known, or else the `reported`.
    pub fn singles(&self, findings: &Findings, causal: &[u32], reported: &[u32]) -> Option<Figure> {
        let singles = Some(&findings.singles).filter(|singles| singles.len() > 2)?;
        let threshold = -libm::log10(findings.scans.first()?.alpha / singles.len() as f64);
        let (marked, name) =
            if causal.is_empty() { (reported, "In a leading pair") } else { (causal, "Causal") };
        let mut series = [const { Vec::new() }; 3];
        for single in singles {
            let (step, is_odd) = self.places[single.variant as usize];
            let kind = if marked.contains(&single.variant) { 2 } else { usize::from(is_odd) };
            series[kind].push([step, single.log10p()]);
        }
        let heights = || series.iter().flatten().map(|point| point[1]);
        let y = Axis::new("−log₁₀ p", [0.0, span(heights())[1].max(1.1 * threshold)]);
        let mut plot = Plot::new(self.axis(), y, 300.0);
        plot.marks(&series[0], Mark::round(BLUE.at(0.6)), 2.2);
        plot.marks(&series[1], Mark::round(GREY), 2.2);
        plot.marks(&series[2], Mark::of(1), 4.5);
        plot.dashes(plot.axes[0].ends.map(|x| [x, threshold]));
        if !series[2].is_empty() {
            plot.canvas.legend(&[(name, Mark::of(1))]);
        }
        let caption = match heights().filter(|&height| height >= threshold).count() {
            0 => "No SNP is significant alone".into(),
            count => format!("Significant alone: {}", counted(count as u64, "SNP")),
        } + ". The dashed line is Bonferroni's threshold.";
        Some(plot.canvas.figure("singles", "Each SNP alone", &caption))
    }

    pub fn hits(&self, hits: &[&Pair]) -> Option<Figure> {
        hits.first()?;
        let mut plot = Plot::new(self.axis(), self.axis(), 400.0);
        plot.dashes(plot.axes[0].ends.map(|end| [end, end]));

        let mut legend = Vec::new();
        let steps = |pair: &&Pair| span(pair.variants.map(|at| self.places[at as usize].0));
        for (verdict, series) in
            [(Unchecked, 4), (Linked, 2), (Scale, 3), (Joint, 0), (Interaction, 1)]
        {
            let points: Vec<_> =
                hits.iter().filter(|pair| pair.verdict == verdict).map(steps).collect();
            if !points.is_empty() {
                plot.marks(&points, Mark::of(series), if hits.len() > 100 { 2.5 } else { 4.0 });
                let name = format!("{}: {}", verdict.name(), number_of(&points, "pair"));
                legend.push((name, Mark::of(series)));
            }
        }
        plot.canvas.legend(&legend);
        let caption = "Each significant pair at the places of its two SNPs, by verdict. Pairs of neighbours lie on the dashed line.";
        Some(plot.canvas.figure("loci", "Locus against locus", caption))
    }

    /// A triangle of D′ and r² among the first few of `variants`.
    pub fn ld(&self, variants: &[u32], study: &Study) -> Option<Figure> {
        let mut shown = Vec::new();
        for variant in variants {
            if shown.len() < MAX_IN_TRIANGLE && !shown.contains(variant) {
                let step = |variant: &u32| self.places[*variant as usize].0;
                shown.insert(shown.partition_point(|other| step(other) < step(variant)), *variant);
            }
        }
        shown.get(2)?;
        let side = ((WIDTH - 112.0) / (shown.len() - 1) as f64).min(52.0);
        let mut canvas = Canvas::new(WIDTH, side * shown.len() as f64 + 8.0);
        for (row, &variant) in shown.iter().enumerate() {
            let y = 2.0 + side * row as f64;
            for (column, &other) in shown[..row].iter().enumerate() {
                let [first, second] = [variant, other].map(|at| study.genotypes.calls(at));
                // Among cases, the SNPs of one cause are correlated even without LD.
                let [counts, _] = study.cohort.count_pair(first, second).0;
                let ld = Disequilibrium::of(&counts).unwrap_or_default();
                let corner = [4.0 + side * column as f64, y];
                canvas.rect(corner, [side; 2], RED.at(0.6 * ld.d_prime));
                canvas.frame(corner, [side; 2], FAINT, 1.0);
                let middle = corner.map(|start| start + side / 2.0);
                canvas.text(middle, &format!("{:.0}", 100.0 * ld.r2), CENTRE.small());
            }
            let (x, foot) = (4.0 + side * row as f64, y + side);
            let name = shortened(&study.variants[variant as usize].id, 13);
            let pointer = [[x + 1.0, foot - 9.0], [x + 9.0, foot - 9.0], [x + 9.0, foot - 1.0]];
            canvas.line(&pointer[..if row + 1 < shown.len() { 3 } else { 2 }], INK.at(0.5), 1.0);
            canvas.text([x + 13.0, foot - 12.0], &name, LEFT);
        }
        let caption = "The tint is D′, and the number is r² in percent, leaving out any cases. SNPs in strong LD may tag one locus.";
        Some(canvas.figure("linkage", "LD among the leading SNPs", caption))
    }
}
