//! The significant pairs as a network of SNPs.

use std::f64::consts::TAU;

use interloci_core::text::thousands;

use super::Figure;
use super::canvas::{Canvas, LEFT, Mark, RIGHT, WIDTH, shortened};
use crate::methods::{Pair, Verdict};
use crate::report::words::number_of;

const MAX_SNPS: usize = 30;
const MAX_PAIRS: usize = 80;
const GROUPS_NAMED: usize = 6;

/// The pairs that there is room for: each group's best, and then the best of the rest.
pub fn choose<'a>(leads: &[&'a Pair], hits: &[&'a Pair]) -> Vec<&'a Pair> {
    let (mut pairs, mut snps) = (Vec::<&Pair>::new(), Vec::new());
    for &pair in leads.iter().filter(|_| !hits.is_empty()).chain(hits) {
        let new: Vec<_> = pair.variants.into_iter().filter(|snp| !snps.contains(snp)).collect();
        let is_drawn = pairs.iter().any(|one| one.variants == pair.variants);
        if snps.len() + new.len() <= MAX_SNPS && !is_drawn {
            snps.extend(new);
            pairs.push(pair);
        }
        if pairs.len() == MAX_PAIRS {
            break;
        }
    }
    pairs
}

/// Each pair's group, from 0: 2LOmb's group, or else its connected part of the network.
fn groups(pairs: &[&Pair]) -> Vec<usize> {
    let (mut groups, mut next) = (vec![None; pairs.len()], 0..);
    for (at, first) in pairs.iter().enumerate() {
        if groups[at].is_some() {
            continue;
        }
        let group = first.group.map(|group| group as usize - 1).or_else(|| next.next());
        groups[at] = group;
        let mut reached = if first.group.is_some() { Vec::new() } else { first.variants.to_vec() };
        while let Some(snp) = reached.pop() {
            for (pair, own) in pairs.iter().zip(&mut groups) {
                if own.is_none() && pair.variants.contains(&snp) {
                    *own = group;
                    reached.extend(pair.variants);
                }
            }
        }
    }
    groups.into_iter().flatten().collect()
}

pub fn draw(pairs: &[&Pair], hits: usize) -> Option<Figure> {
    pairs.get(1)?;
    let (groups, mut nodes) = (groups(pairs), Vec::new());
    for group in 0..=*groups.iter().max()? {
        for (pair, _) in pairs.iter().zip(&groups).filter(|(_, own)| **own == group) {
            for (variant, name) in pair.variants.into_iter().zip([&pair.snp1, &pair.snp2]) {
                if !nodes.iter().any(|&(known, _, _)| known == variant) {
                    nodes.push((variant, name, group));
                }
            }
        }
    }
    let is_crowded = nodes.len() > 12;
    let (radius, height) = (120.0, if is_crowded { WIDTH } else { 300.0 });
    let mut canvas = Canvas::new(WIDTH, height);
    let angle = |at: usize| TAU * (at as f64 + 0.5) / nodes.len() as f64 - TAU / 4.0;
    let place = |at: usize, radius: f64| {
        [WIDTH / 2.0 + radius * libm::cos(angle(at)), height / 2.0 + radius * libm::sin(angle(at))]
    };
    for (pair, &group) in pairs.iter().zip(&groups) {
        let ends = pair.variants.map(|variant| nodes.iter().position(|node| node.0 == variant));
        let ends = ends.map(|at| place(at.unwrap_or(0), radius));
        match pair.verdict {
            Verdict::Interaction => canvas.line(&ends, Mark::of(group).paint.at(0.7), 2.0),
            _ => canvas.dashes(&ends, Mark::of(group).paint),
        }
    }
    for (at, &(_, name, group)) in nodes.iter().enumerate() {
        canvas.marks(&[place(at, radius)], Mark::of(group), 6.0);
        let (font, turn) = if libm::cos(angle(at)) >= 0.0 { (LEFT, 0.0) } else { (RIGHT, 180.0) };
        let font =
            if is_crowded { font.small().turned(angle(at).to_degrees() + turn) } else { font };
        canvas.text(place(at, radius + 13.0), &shortened(name, 13), font);
    }
    let mut caption =
        "A solid line is an interaction, and a dashed one a pair that is associated otherwise."
            .to_owned();
    if pairs[0].group.is_some() {
        let named = (0..GROUPS_NAMED).filter(|group| groups.contains(group));
        let entry = |group| (format!("Group {}", group + 1), Mark::of(group));
        canvas.legend(&Vec::from_iter(named.map(entry)));
    } else {
        caption += " SNPs that are joined have one colour.";
    }
    if pairs.len() < hits {
        let (drawn, all) = (number_of(pairs, "pair"), thousands(hits as u64));
        caption += &format!(" These are {drawn} of the {all} listed.");
    }
    Some(canvas.figure("network", "The network of significant pairs", &caption))
}
