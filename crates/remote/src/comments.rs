//! One comment on a pull request of GitHub or GitLab, kept up to date.

use driftbook_model::{Error, Result, Work};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use crate::{
    http::{Http, Reply, Request, unreachable},
    source::below,
};

const PER_PAGE: usize = 100;
const MAX_PAGES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Forge {
    GitHub,
    GitLab,
}

/// The comments of one pull request. The token goes to `api` and nowhere else.
pub struct Thread {
    pub forge: Forge,
    pub api: String,
    /// `OWNER/NAME` on GitHub, and the project's id on GitLab.
    pub project: String,
    pub number: u64,
    pub token: String,
}

#[derive(Deserialize)]
struct Comment {
    id: u64,
    body: Option<String>,
    #[serde(alias = "author")]
    user: Option<Account>,
}

#[derive(Deserialize)]
struct Account {
    id: Option<u64>,
    /// Only GitHub tells.
    #[serde(rename = "type")]
    kind: Option<String>,
}

impl Thread {
    fn address(&self, path: &[&str]) -> Result<Url> {
        let api = Url::parse(&self.api).map_err(|cause| {
            Error::input(format!("the address of {}'s API: {cause}", self.forge))
        })?;
        Ok(below(api, path))
    }

    /// Of all comments, or of one.
    fn comments_address(&self, id: Option<u64>) -> Result<Url> {
        let (number, id) = (self.number.to_string(), id.map(|id| id.to_string()));
        let path = match self.forge {
            Forge::GitHub => {
                let pull = id.is_none().then_some(&*number);
                let repository = ["repos"].into_iter().chain(self.project.split('/'));
                repository.chain(["issues"]).chain(pull).chain(["comments"]).collect()
            }
            Forge::GitLab => vec!["projects", &self.project, "merge_requests", &number, "notes"],
        };
        Ok(below(self.address(&path)?, id))
    }

    fn send(&self, http: &Http, mut request: Request, work: &Work) -> Result<Reply> {
        request.secrets.push(self.token.clone().into());
        request.headers = match self.forge {
            Forge::GitHub => vec![
                ("accept", "application/vnd.github+json".into()),
                ("authorization", format!("Bearer {}", self.token).into()),
            ],
            Forge::GitLab => vec![("private-token", self.token.clone().into())],
        };
        http.send(&request, |reply| reply.is_transient(), work)
    }

    fn refusal(&self, reply: &mut Reply) -> Error {
        let error = unreachable(format!("{} answered {}", self.forge, reply.described()));
        match (reply.status, self.forge) {
            (401 | 403 | 404, Forge::GitHub) => error.help(
                "the job needs the permission `pull-requests: write`, which a fork's pull request never gets",
            ),
            (401 | 403 | 404, Forge::GitLab) => error.help("GITLAB_TOKEN needs the scope api"),
            _ => error,
        }
    }

    /// Anyone can start a comment with the marker, and a token that may write can edit other people's.
    fn is_own(&self, http: &Http, comment: &Comment, work: &Work) -> Result<bool> {
        let Some(author) = &comment.user else { return Ok(false) };
        // The token of a GitHub job is an app's, and may not ask who it is.
        if author.kind.as_deref() == Some("Bot") {
            return Ok(true);
        }
        let mut reply = self.send(http, Request::get(self.address(&["user"])?), work)?;
        match reply.status {
            200 => Ok(reply.object::<Account>().is_some_and(|own| own.id == author.id)),
            403 | 404 => Ok(false),
            _ => Err(self.refusal(&mut reply)),
        }
    }

    fn find(&self, http: &Http, marker: &str, work: &Work) -> Result<Option<Comment>> {
        for page in 1..=MAX_PAGES {
            let mut url = self.comments_address(None)?;
            url.set_query(Some(&format!("per_page={PER_PAGE}&page={page}")));
            let mut reply = self.send(http, Request::get(url), work)?;
            let listed = reply.json().filter(|_| reply.is_success());
            let comments: Vec<Comment> = listed
                .and_then(|listed| serde_json::from_value(listed).ok())
                .ok_or_else(|| self.refusal(&mut reply))?;
            let has_more = comments.len() >= PER_PAGE
                || reply.header("link").is_some_and(|links| links.contains("rel=\"next\""))
                || reply.header("x-next-page").is_some_and(|next| !next.is_empty());
            for comment in comments {
                if comment.body.as_ref().is_some_and(|body| body.starts_with(marker))
                    && self.is_own(http, &comment, work)?
                {
                    return Ok(Some(comment));
                }
            }
            if !has_more {
                return Ok(None);
            }
        }
        Err(unreachable(format!("the pull request has more than {MAX_PAGES} pages of comments")))
    }

    /// Rewrites the comment that was made under `key`, which is a plain word, or makes it.
    pub fn keep_comment(&self, http: &Http, key: &str, markdown: &str, work: &Work) -> Result<()> {
        let marker = format!("<!-- driftbook {key} -->");
        let body = json!({ "body": format!("{marker}\n{markdown}") }).to_string();
        let id = self.find(http, &marker, work)?.map(|comment| comment.id);
        let request = Request {
            method: match self.forge {
                Forge::GitHub => id.map(|_| Method::PATCH),
                Forge::GitLab => id.map(|_| Method::PUT),
            },
            // A comment whose reply was lost may have been made all the same.
            is_repeatable: id.is_some(),
            ..Request::post(self.comments_address(id)?, "application/json", body)
        };
        let mut reply = self.send(http, request, work)?;
        if reply.is_success() { Ok(()) } else { Err(self.refusal(&mut reply)) }
    }
}
