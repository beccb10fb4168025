//! A Boolean tree, and the moves that change it.

use serde::{Deserialize, Serialize};

pub const MAX_LEAVES: usize = 16;
pub const MAX_TREES: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Token {
    /// A predictor, and whether it must hold.
    Leaf(u32, bool),
    /// Stands in for a leaf, to see which samples the leaf decides.
    Constant(bool),
    #[default]
    And,
    Or,
}

/// A Boolean tree in postfix order, so every token ends a subtree. An empty one never holds.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Formula {
    tokens: [Token; 2 * MAX_LEAVES - 1],
    length: usize,
}

impl Token {
    fn is_operator(self) -> bool {
        matches!(self, Self::And | Self::Or)
    }
}

impl Formula {
    pub fn tokens(&self) -> &[Token] {
        &self.tokens[..self.length]
    }

    pub fn leaves(&self) -> usize {
        self.length.div_ceil(2)
    }

    pub fn predictors(&self) -> impl Iterator<Item = u32> {
        self.tokens().iter().filter_map(|token| {
            if let Token::Leaf(predictor, _) = token { Some(*predictor) } else { None }
        })
    }

    pub fn set(&mut self, at: usize, token: Token) {
        self.tokens[at] = token;
    }

    fn flipped(mut self, at: usize) -> Self {
        self.tokens[at] = if self.tokens[at] == Token::And { Token::Or } else { Token::And };
        self
    }

    /// Joins a leaf to the subtree that ends at `at`: "split leaf" and "grow branch". The leaf
    /// comes to stand just after `at`, or first in an empty formula.
    fn grown(mut self, at: usize, leaf: Token, operator: Token) -> Self {
        if self.length == 0 {
            (self.tokens[0], self.length) = (leaf, 1);
            return self;
        }
        self.tokens.copy_within(at + 1..self.length, at + 3);
        (self.tokens[at + 1], self.tokens[at + 2], self.length) = (leaf, operator, self.length + 2);
        self
    }

    /// Puts a leaf's sibling in their parent's place: "delete leaf" and "prune branch".
    fn cut(mut self, leaf: usize) -> Self {
        let mut above = 0;
        let is_parent = |&at: &usize| {
            above += if self.tokens[at].is_operator() { -1 } else { 1 };
            above <= 0
        };
        for at in (leaf + 1..self.length).find(is_parent).into_iter().chain([leaf]) {
            self.tokens.copy_within(at + 1..self.length, at);
            self.length -= 1;
        }
        self
    }

    pub fn without(mut self, goes: impl Fn(u32) -> bool) -> Self {
        let is_dropped = |token: &Token| matches!(*token, Token::Leaf(one, _) if goes(one));
        while let Some(at) = self.tokens().iter().position(is_dropped) {
            self = self.cut(at);
        }
        self
    }

    /// Fixes one feature's dominant and recessive predictors at `values` in all samples.
    pub fn holding(mut self, feature: u32, values: [bool; 2]) -> Self {
        for token in &mut self.tokens[..self.length] {
            if let Token::Leaf(predictor, holds) = *token
                && predictor / 2 == feature
            {
                *token = Token::Constant(values[predictor as usize % 2] == holds);
            }
        }
        self
    }

    /// Every formula one move away, each with the place of a leaf that is yet to be chosen.
    pub fn neighbours(self, has_room: bool) -> Vec<(Self, Option<usize>)> {
        let (mut all, open) = (Vec::new(), Token::Constant(false));
        for (at, token) in self.tokens().iter().enumerate() {
            match token.is_operator() {
                true => all.push((self.flipped(at), None)),
                false => all.extend([(self.cut(at), None), (self, Some(at))]),
            }
            if has_room {
                let grown = |operator| (self.grown(at, open, operator), Some(at + 1));
                all.extend([Token::And, Token::Or].map(grown));
            }
        }
        all.extend((has_room && self.length == 0).then(|| (self.grown(0, open, open), Some(0))));
        all
    }

    /// The move that some random bits choose, with `leaf` if it needs a new one.
    pub fn moved(mut self, bits: u32, leaf: Token, has_room: bool) -> Self {
        let (kind, mut at) = (bits & 15, ((bits >> 19) as usize * self.length) >> 12);
        let operator = if bits & 16 == 0 { Token::And } else { Token::Or };
        if has_room && (kind < 6 || self.length == 0) {
            return self.grown(at, leaf, operator);
        }
        if self.length == 0 {
            return self;
        }
        if kind == 15 && self.tokens[at].is_operator() {
            return self.flipped(at);
        }
        while self.tokens[at].is_operator() {
            at -= 1;
        }
        self.tokens[at] = match (kind, self.tokens[at]) {
            (13 | 14, _) => return self.cut(at),
            // In two moves, a leaf that is in the wrong place would have to be given up first.
            (10 | 11, own) => {
                let rest = self.cut(at);
                let place = ((bits >> 7 & 4095) as usize * rest.length) >> 12;
                return rest.grown(place, own, operator);
            }
            // The same SNP in another sense is a likelier gain than any other.
            (12, Token::Leaf(predictor, holds)) => {
                Token::Leaf(predictor ^ (bits >> 4 & 1), holds ^ (bits & 32 != 0 || bits & 16 == 0))
            }
            _ => leaf,
        };
        self
    }

    /// Writes where the formula holds into `stack[0]`. The stack has a plane for each leaf.
    #[inline(always)]
    pub fn evaluate<'a>(&self, plane: impl Fn(u32) -> &'a [u64], stack: &mut [Vec<u64>]) {
        let (mut height, mut tokens) = (0, self.tokens());
        if tokens.is_empty() {
            stack[0].fill(0);
        }
        while let Some(&token) = tokens.split_off_first() {
            match token {
                Token::Leaf(predictor, holds) => {
                    let flip = if holds { 0 } else { u64::MAX };
                    // A leaf that an operator follows is joined at once, which spares a copy.
                    if let Some(&operator) = tokens.first().filter(|next| next.is_operator()) {
                        join(&mut stack[height - 1], plane(predictor), flip, operator);
                        tokens = &tokens[1..];
                        continue;
                    }
                    join_words(&mut stack[height], plane(predictor), |_, word| word ^ flip);
                    height += 1;
                }
                Token::Constant(holds) => {
                    stack[height].fill(if holds { u64::MAX } else { 0 });
                    height += 1;
                }
                operator => {
                    height -= 1;
                    let (below, top) = stack.split_at_mut(height);
                    join(&mut below[height - 1], &top[0], 0, operator);
                }
            }
        }
    }
}

#[inline(always)]
fn join(into: &mut [u64], other: &[u64], flip: u64, operator: Token) {
    if operator == Token::And {
        join_words(into, other, |own, word| own & (word ^ flip));
    } else {
        join_words(into, other, |own, word| own | (word ^ flip));
    }
}

#[inline(always)]
fn join_words(into: &mut [u64], other: &[u64], join: impl Fn(u64, u64) -> u64) {
    for (into, other) in into.as_chunks_mut::<8>().0.iter_mut().zip(other.as_chunks::<8>().0) {
        let (mut own, other) = (*into, *other);
        for lane in 0..8 {
            own[lane] = join(own[lane], other[lane]);
        }
        *into = own;
    }
}
