/// The web page of a remote, without any user name or token. None for a folder.
pub(crate) fn web_address(remote: &str) -> Option<String> {
    let (scheme, host, path) = match remote.split_once("://") {
        Some((scheme @ ("https" | "http" | "ssh" | "git"), rest)) => {
            let (host, path) = rest.split_once('/')?;
            (scheme, host, path)
        }
        Some(_) => return None,
        None => {
            let (host, path) = remote.split_once(':').filter(|(host, _)| host.contains('@'))?;
            ("ssh", host, path)
        }
    };
    let host = host.rsplit('@').next()?;
    // The port of SSH is not that of the web.
    let (scheme, host) = match scheme {
        "http" | "https" => (scheme, host),
        _ => ("https", host.split(':').next()?),
    };
    let path = path.split(['?', '#']).next()?.trim_matches('/');
    Some(format!("{scheme}://{host}/{}", path.strip_suffix(".git").unwrap_or(path)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_remote_gives_its_page_and_no_secret() {
        for remote in [
            "https://example.com/shop/cart.git",
            "https://user:secret@example.com/shop/cart",
            "git@example.com:shop/cart.git",
            "ssh://git@example.com:2222/shop/cart.git/",
        ] {
            assert_eq!(
                web_address(remote).as_deref(),
                Some("https://example.com/shop/cart"),
                "{remote}"
            );
        }
        for folder in ["/srv/cart.git", "../cart", "file:///srv/cart", r"C:\cart"] {
            assert_eq!(web_address(folder), None, "{folder}");
        }
    }
}
