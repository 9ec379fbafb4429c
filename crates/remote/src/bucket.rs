//! Files in an S3-compatible or a Google bucket.
//!
//! The endpoint and the credentials come from the user's environment, and never from the bucket's address.

use std::{fs, path::PathBuf, time::Duration};

use driftbook_model::{Error, IoContext, Result, Work};
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::{
    ClientConfigKey, ObjectStore, ObjectStoreExt, RetryConfig,
    aws::{AmazonS3Builder, AmazonS3ConfigKey},
    gcp::{GoogleCloudStorageBuilder, GoogleConfigKey},
    path::Path,
};

use crate::{Http, unreachable};

const AT_ONCE: usize = 16;
/// For one request, which may carry a large file.
const TIMEOUT: &str = "30m";

pub struct Bucket {
    store: Box<dyn ObjectStore>,
    prefix: Path,
    http: Http,
    /// Where the credentials come from.
    help: &'static str,
}

impl Bucket {
    pub fn is_address(address: &str) -> bool {
        address.starts_with("s3://") || address.starts_with("gs://")
    }

    /// `address` is `s3://BUCKET/PREFIX` or `gs://BUCKET/PREFIX`.
    pub fn open(address: &str, http: &Http, work: &Work) -> Result<Self> {
        let (scheme, rest) = address.split_once("://").unwrap_or_default();
        let (name, prefix) = rest.split_once('/').unwrap_or((rest, ""));
        // The name may become part of a host's.
        let fits = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
        if !name.starts_with(|first: char| first.is_ascii_alphanumeric()) || !name.chars().all(fits)
        {
            return Err(Error::input("a bucket's name has only letters, digits and -_.")
                .help("the endpoint and the keys go in variables, such as AWS_ENDPOINT_URL"));
        }
        let prefix = Path::parse(prefix).map_err(Error::input)?;
        http.check(work)?;
        let retry = RetryConfig {
            max_retries: 4,
            retry_timeout: Duration::from_secs(60),
            ..RetryConfig::default()
        };
        let (store, help): (Box<dyn ObjectStore>, _) = if scheme == "s3" {
            let s3 = AmazonS3Builder::from_env().with_bucket_name(name).with_retry(retry);
            // The only endpoint without TLS is one that the user has named.
            let s3 = s3
                .with_allow_http(true)
                .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), TIMEOUT);
            (
                Box::new(s3.build().map_err(unreachable)?),
                "check the bucket's name, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and AWS_ENDPOINT_URL",
            )
        } else {
            let google =
                GoogleCloudStorageBuilder::from_env().with_bucket_name(name).with_retry(retry);
            let google =
                google.with_config(GoogleConfigKey::Client(ClientConfigKey::Timeout), TIMEOUT);
            (
                Box::new(google.build().map_err(unreachable)?),
                "check the bucket's name, and GOOGLE_APPLICATION_CREDENTIALS or `gcloud auth application-default login`",
            )
        };
        Ok(Self { store, prefix, http: http.clone(), help })
    }

    fn path(&self, name: &str) -> Path {
        self.prefix.parts().chain(name.split('/').map(Into::into)).collect()
    }

    fn failed(&self, cause: object_store::Error) -> Error {
        unreachable(cause).help(self.help)
    }

    /// Of all files below that folder, from the prefix on.
    pub fn names(&self, folder: &str, work: &Work) -> Result<Vec<String>> {
        let folder = self.path(folder);
        let listing = async { self.store.list(Some(&folder)).try_collect::<Vec<_>>().await };
        let files = self.http.watch(work, listing)?.map_err(|cause| self.failed(cause))?;
        let names = files.iter().filter_map(|file| file.location.prefix_match(&self.prefix));
        Ok(names.map(|parts| parts.collect::<Path>().to_string()).collect())
    }

    /// None if it is not there. One that is longer than `limit` is cut short just past it.
    async fn get(&self, name: &str, limit: u64) -> object_store::Result<Option<Vec<u8>>> {
        let mut chunks = match self.store.get(&self.path(name)).await {
            Err(object_store::Error::NotFound { .. }) => return Ok(None),
            reply => reply?.into_stream(),
        };
        let mut bytes = Vec::new();
        while bytes.len() as u64 <= limit
            && let Some(chunk) = chunks.try_next().await?
        {
            bytes.extend_from_slice(&chunk);
        }
        Ok(Some(bytes))
    }

    /// Gives `take` each of these files that the bucket has, with its place among `names`.
    pub fn read(
        &self,
        names: &[&str],
        limit: u64,
        mut take: impl FnMut(usize, Vec<u8>) -> Result<()>,
        work: &Work,
    ) -> Result<()> {
        self.http.watch(work, async {
            let get =
                |(at, name)| async move { self.get(name, limit).await.map(|bytes| (at, bytes)) };
            let mut files =
                stream::iter(names.iter().copied().enumerate()).map(get).buffer_unordered(AT_ONCE);
            while let Some((at, bytes)) =
                files.try_next().await.map_err(|cause| self.failed(cause))?
            {
                bytes.map_or(Ok(()), |bytes| take(at, bytes))?;
            }
            Ok(())
        })?
    }

    /// Each is a name and the path of its content, and arrives whole or not at all.
    pub fn add(
        &self,
        files: &[(String, PathBuf)],
        mut sent: impl FnMut(),
        work: &Work,
    ) -> Result<()> {
        self.http.watch(work, async {
            let puts = stream::iter(files).map(|(name, path)| async move {
                let bytes = fs::read(path).cannot("read", path)?;
                self.store
                    .put(&self.path(name), bytes.into())
                    .await
                    .map_err(|cause| self.failed(cause))
            });
            let mut replies = puts.buffered(AT_ONCE);
            while replies.try_next().await?.is_some() {
                sent();
            }
            Ok(())
        })?
    }
}
