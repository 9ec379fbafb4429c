//! How deep a query's tree can be. The parser limits brackets, but it builds a chain such as
//! `a OR b OR c` in a loop, and all that later follows, copies or drops the chain recurses.

use driftbook_model::units::number;
use sqlparser::{keywords::Keyword, tokenizer::Token};

const MAX_LINKS: usize = 5000;
/// That of `sqlparser`.
const MAX_NESTING: usize = 50;
/// Enough for one link in a build without optimisation. Only what is used of it takes memory.
const STACK_FOR_LINK: usize = 64 << 10;

/// No less than the depth of the tree, since each level takes an operator, a keyword or a bracket.
#[derive(Clone, Copy)]
pub struct Depth(usize);

/// What one pair of brackets holds.
#[derive(Default)]
struct Level {
    links: usize,
    deepest_within: usize,
}

impl Depth {
    pub fn of<'a>(tokens: impl Iterator<Item = &'a Token>) -> Result<Self, String> {
        let (mut outer, mut level, mut starts_item) = (Vec::new(), Level::default(), true);
        let close = |inner: Level, outer: Level| Level {
            deepest_within: outer.deepest_within.max(1 + inner.links + inner.deepest_within),
            ..outer
        };
        for token in tokens {
            let is_link = match token {
                Token::Word(word) => word.keyword != Keyword::NoKeyword,
                Token::Number(..) | Token::SingleQuotedString(_) | Token::DoubleQuotedString(_) => {
                    false
                }
                Token::Comma | Token::Period | Token::RParen | Token::RBracket => false,
                _ => true,
            };
            // What starts an item of a list joins nothing, so a list may be of any length.
            level.links += usize::from(is_link && !starts_item);
            starts_item = *token == Token::Comma;
            if matches!(token, Token::LParen | Token::LBracket) {
                outer.push(std::mem::take(&mut level));
            } else if matches!(token, Token::RParen | Token::RBracket)
                && let Some(around) = outer.pop()
            {
                level = close(level, around);
            }
        }
        let whole = outer.into_iter().rfold(level, close);
        match whole.links + whole.deepest_within {
            links if links <= MAX_LINKS => Ok(Self(links)),
            _ => Err(format!(
                "it chains more than the limit of {} operators and keywords",
                number(MAX_LINKS as f64)
            )),
        }
    }

    /// Does work that recurses through the tree, on a larger stack if the thread's might not do.
    pub fn with_stack<T>(self, work: impl FnOnce() -> T) -> T {
        let needed = (self.0 + MAX_NESTING) * STACK_FOR_LINK;
        stacker::maybe_grow(needed, needed, work)
    }
}

pub fn too_nested() -> String {
    format!("it is nested deeper than the limit of {MAX_NESTING} levels")
}
