"""The pages and the server of `simdm serve`. They need the extra `web`."""
