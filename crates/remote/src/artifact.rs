//! A CI service's file, which it may hand over to a storage host.

use std::io::Read;

use driftbook_model::{Error, Result, Work};

use crate::{
    Connection,
    http::{Reply, Request, check_private, refused},
};

pub enum Download {
    Bytes(Vec<u8>),
    Expired,
    /// Its job keeps it from these credentials.
    Forbidden,
}

impl Connection {
    /// Takes the service's reply to `request`. Another host gets no credentials.
    pub(crate) fn artifact(
        &self,
        request: &Request,
        mut reply: Reply,
        work: &Work,
    ) -> Result<Download> {
        if let Some(place) = reply
            .header("location")
            .filter(|_| (300..400).contains(&reply.status))
            .and_then(|place| request.url.join(place).ok())
        {
            // The address is signed, and so is a secret for a short while.
            check_private(&place)?;
            reply =
                self.http.send(&Request::download(place), |reply| reply.is_transient(), work)?;
        }
        match reply.status {
            404 | 410 => Ok(Download::Expired),
            200 => {
                let mut bytes = Vec::new();
                reply.reader().read_to_end(&mut bytes).map_err(Error::other)?;
                Ok(Download::Bytes(bytes))
            }
            _ => Err(refused(&self.name, &mut reply)),
        }
    }
}
