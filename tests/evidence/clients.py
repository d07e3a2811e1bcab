"""Each supported client behind one signature. `timeout` is the client's own, for each read."""

import asyncio
import urllib.request

import aiohttp
import httpx
import requests


def with_requests(method, url, body, headers, timeout):
    response = requests.request(method, url, data=body, headers=headers, timeout=timeout)
    response.raise_for_status()
    return response.content


def with_requests_stream(method, url, body, headers, timeout):
    with requests.request(method, url, data=body, headers=headers, timeout=timeout, stream=True) as response:
        response.raise_for_status()
        return b"".join(response.iter_content(2))


def with_httpx(method, url, body, headers, timeout):
    with httpx.Client(timeout=timeout, follow_redirects=True, verify=False) as client:
        return client.request(method, url, content=body, headers=headers).raise_for_status().content


def with_httpx_stream(method, url, body, headers, timeout):
    with (
        httpx.Client(timeout=timeout, follow_redirects=True, verify=False) as client,
        client.stream(method, url, content=body, headers=headers) as response,
    ):
        return b"".join(response.raise_for_status().iter_bytes())


async def with_httpx_async(method, url, body, headers, timeout):
    async with httpx.AsyncClient(timeout=timeout, follow_redirects=True, verify=False) as client:
        return (await client.request(method, url, content=body, headers=headers)).raise_for_status().content


async def with_httpx_async_stream(method, url, body, headers, timeout):
    async with (
        httpx.AsyncClient(timeout=timeout, follow_redirects=True, verify=False) as client,
        client.stream(method, url, content=body, headers=headers) as response,
    ):
        return b"".join([chunk async for chunk in response.raise_for_status().aiter_bytes()])


async def with_aiohttp(method, url, body, headers, timeout):
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(sock_read=timeout)) as session:
        response = await session.request(method, url, data=body, headers=headers, raise_for_status=True)
        return await response.read()


async def with_aiohttp_stream(method, url, body, headers, timeout):
    async with (
        aiohttp.ClientSession(headers=headers) as session,
        session.request(method, url, data=body, timeout=aiohttp.ClientTimeout(sock_read=timeout)) as response,
    ):
        response.raise_for_status()
        return b"".join([chunk async for chunk in response.content.iter_chunked(2)])


def with_urllib(method, url, body, headers, timeout):
    with urllib.request.urlopen(urllib.request.Request(url, body, headers, method=method), timeout=timeout) as response:
        return response.read()


def with_urllib_stream(method, url, body, headers, timeout):
    with urllib.request.urlopen(urllib.request.Request(url, body, headers, method=method), timeout=timeout) as response:
        return b"".join(iter(lambda: response.read(2), b""))


CLIENTS = {name.removeprefix("with_"): client for name, client in dict(globals()).items() if name.startswith("with_")}


def attempt(client, url, method="GET", body=None, headers=None, timeout=30):
    """Make one request, and return its body, or None if it failed."""
    try:
        result = client(method, url, body, headers or {}, timeout)
        return asyncio.run(result) if asyncio.iscoroutine(result) else result
    except Exception:
        return None
