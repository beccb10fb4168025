//! Decision trees and logic trees.

use interloci_core::text::counted;

use super::Figure;
use super::canvas::{BLUE, CENTRE, Canvas, FAINT, GREY, INK, Paint, RED, WIDTH, shortened};
use super::plot::span;
use crate::methods::models::{Expression, ModelRule, TreeNode};
use crate::report::words::level;

const MAX_LEAVES: usize = 8;
const NODE_WIDTH: f64 = 104.0;
const LINE: f64 = 15.0;

/// A box of a tree. In a list, each comes before its descendants.
struct DrawnNode {
    depth: u32,
    lines: Vec<String>,
    /// How many of the lines are bold.
    heading: usize,
    paint: Paint,
}

fn draw(nodes: &[DrawnNode]) -> Canvas {
    let is_leaf = |at: usize| nodes.get(at + 1).is_none_or(|next| next.depth <= nodes[at].depth);
    let children = |at: usize| {
        let depth = nodes[at].depth;
        let below = (at + 1..nodes.len()).take_while(move |&other| nodes[other].depth > depth);
        below.filter(move |&other| nodes[other].depth == depth + 1)
    };
    let height = |node: &DrawnNode| LINE * node.lines.len() as f64 + 10.0;
    let level = span(nodes.iter().map(height))[1] + 24.0;
    let leaves = (0..nodes.len()).filter(|&at| is_leaf(at)).count() as f64;
    let width = WIDTH.max(leaves * (NODE_WIDTH + 8.0));
    let deepest = span(nodes.iter().map(|node| node.depth.into()))[1];
    let mut canvas = Canvas::new(width, level * (deepest + 1.0) - 18.0);

    let (mut middles, mut next_leaf) = (vec![0.0; nodes.len()], leaves);
    for (at, node) in nodes.iter().enumerate().rev() {
        middles[at] = if is_leaf(at) {
            next_leaf -= 1.0;
            width * (next_leaf + 0.5) / leaves
        } else {
            let [first, last] = span(children(at).map(|child| middles[child]));
            (first + last) / 2.0
        };
        let (x, top) = (middles[at], 2.0 + level * f64::from(node.depth));
        for to in children(at).map(|child| middles[child]) {
            let fork = top + level - 12.0;
            let elbow = [[x, top + height(node)], [x, fork], [to, fork], [to, top + level]];
            canvas.line(&elbow, GREY, 1.2);
        }
        let (corner, size) = ([x - NODE_WIDTH / 2.0, top], [NODE_WIDTH, height(node)]);
        canvas.rect(corner, size, node.paint);
        canvas.frame(corner, size, GREY, 1.0);
        for (number, line) in node.lines.iter().enumerate() {
            let font = if number < node.heading { CENTRE.small().bold() } else { CENTRE.small() };
            canvas.text([x, top + 5.0 + LINE * (number as f64 + 0.5)], &shortened(line, 15), font);
        }
    }
    canvas
}

/// Splits a condition into its SNP and its genotype.
fn two_lines(condition: &str) -> Vec<String> {
    match condition.rsplit_once(" is ") {
        Some((snp, genotype)) => vec![snp.to_owned(), format!("is {genotype}")],
        None => vec!["All".into()],
    }
}

pub fn decision(tree: &[TreeNode], is_binary: bool) -> Option<Figure> {
    tree.get(1)?;
    let down_to = |deepest: u32| tree.iter().filter(move |node| node.depth <= deepest);
    let fits = |&deepest: &u32| down_to(deepest).count() < 2 * MAX_LEAVES;
    let deepest = (1..MAX_LEAVES as u32).take_while(fits).last()?;
    let departure = |node: &TreeNode| node.mean - tree[0].mean;
    let most = span(down_to(deepest).map(|node| departure(node).abs()))[1].max(1e-300);
    let node = |node: &TreeNode| {
        let mut lines = two_lines(&node.condition);
        let heading = lines.len();
        lines.extend([counted(node.samples, "sample"), level(node.mean, is_binary)]);
        let paint = if departure(node) > 0.0 { RED } else { BLUE };
        let paint = paint.at(0.45 * departure(node).abs() / most);
        DrawnNode { depth: node.depth, lines, heading, paint }
    };
    let nodes: Vec<_> = down_to(deepest).map(node).collect();
    let mut caption = "Each split parts the samples by one SNP. Orange is above the whole study's level, and blue below.".to_owned();
    if nodes.len() < tree.len() {
        let leaves = counted(tree.len().div_ceil(2) as u64, "leaf");
        caption += &format!(" This is the top of a tree of {leaves}.");
    }
    Some(draw(&nodes).figure("tree", "The tree", &caption))
}

pub fn logic((number, rule): (u32, &ModelRule)) -> Option<Figure> {
    fn add(nodes: &mut Vec<DrawnNode>, expression: &Expression, depth: u32) {
        let (lines, paint, parts) = match expression {
            Expression::All(parts) => (vec!["AND".into()], FAINT, &parts[..]),
            Expression::Any(parts) => (vec!["OR".into()], INK.at(0.0), &parts[..]),
            Expression::Is(_) => (two_lines(&expression.to_string()), BLUE.at(0.18), &[][..]),
        };
        nodes.push(DrawnNode { depth, lines, heading: 1, paint });
        parts.iter().for_each(|part| add(nodes, part, depth + 1));
    }
    let mut nodes = Vec::new();
    add(&mut nodes, &rule.when, 0);
    let samples = counted(rule.support, "sample");
    let caption = format!("The trait is higher where it holds, which is in {samples}.");
    Some(draw(&nodes).figure("logic", &format!("Logic tree {number}"), &caption))
}
