"""Loopback fakes of the services that posts come from. Each refuses what the real one would."""

import base64
import time
import zlib

from aiohttp import web
from fakes import Service

SECRET = "s3cret-value"
ENV = {
    "BLUESKY_HANDLE": "me.example.com",
    "BLUESKY_APP_PASSWORD": SECRET,
    "REDDIT_CLIENT_ID": "client",
    "REDDIT_CLIENT_SECRET": SECRET,
    "REDDIT_USERNAME": "tester",
    "X_BEARER_TOKEN": SECRET,
    "BRIGHTDATA_API_KEY": SECRET,
}
AUTHOR = "jane_doe77"


def reply(body, status=200, **headers):
    return web.json_response(body, status=status, headers={k.replace("_", "-"): str(v) for k, v in headers.items()})


def text_of(query, number):
    return f"Post {number} on {query} & more, says @{AUTHOR} at https://example.com/{AUTHOR}/{number}"


class Posts(Service):
    """Holds `size` posts for any query. `script` names what goes wrong with each search request, in turn."""

    def __init__(self, size=25, script=()):
        self.size, self.script = size, list(script)
        self.searches, self.times, self.sent, self.logins, self.token = [], [], 0, 0, SECRET
        super().__init__("none")

    def new_token(self):
        self.token = f"token-{time.monotonic_ns()}"
        return self.token

    def search(self, request, query, cursor, limit):
        self.searches.append(dict(request.query))
        self.times.append(time.monotonic())
        fault = self.script.pop(0) if self.script else None
        if fault == "expire":
            self.new_token()
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            return self.expired()
        if fault == "429":
            return reply({"title": "Too Many Requests"}, 429, **self.limit_headers())
        if fault == "html":
            return web.Response(status=502, text="<html>Bad gateway</html>")
        if fault == "error":
            return reply(self.error_in_200)
        if callable(fault):
            return fault()
        if "forbidden" in query:
            return reply({"error": "BadQueryString"}, 400)
        start = int(cursor.split(":")[0] or 0)
        numbers = range(start, min(self.size, start + {"empty": 0, "short": 2}.get(fault, min(limit, 10))))
        self.sent += len(numbers)
        after = f"{start + len(numbers)}:{len(self.searches)}+/=" if start + len(numbers) < self.size else None
        posts = [(f"{zlib.crc32(query.encode())}{n:03}", text_of(query, n)) for n in numbers]
        return reply(
            self.page(posts, cursor if fault == "repeat" else after),
            **(self.limit_headers() if fault == "spent" else {}),
        )


class Bluesky(Posts):
    name = "bluesky"
    error_in_200 = {"error": "InternalServerError", "message": "try later"}
    refreshes = 0
    refresh_token = home = None

    def limit_headers(self):
        return {"RateLimit_Remaining": 0, "RateLimit_Reset": int(time.time()) + 1}

    def expired(self):
        return reply({"error": "ExpiredToken", "message": "Token has expired"}, 400)

    @staticmethod
    def page(posts, cursor):
        author = {"did": f"did:plc:{AUTHOR}", "handle": f"{AUTHOR}.bsky.social", "displayName": AUTHOR}
        record = {"createdAt": "2024-05-01T10:00:00.123Z", "langs": ["en"]}
        views = [
            {"uri": f"at://did:plc:{AUTHOR}/post/{i}", "author": author, "record": {**record, "text": t}}
            for i, t in posts
        ]
        return {"posts": views, **({"cursor": cursor} if cursor else {})}

    def session(self):
        self.refresh_token = "refresh-" + self.new_token()
        body = {"accessJwt": self.token, "refreshJwt": self.refresh_token, "did": "did:plc:me"}
        if self.home:
            self.home.token = self.token
            body["didDoc"] = {"service": [{"id": "#atproto_pds", "serviceEndpoint": self.home.origin}]}
        return reply(body)

    async def _handle(self, request):
        route = (request.method, request.path)
        if route == ("POST", "/xrpc/com.atproto.server.createSession"):
            self.logins += 1
            given = await request.json()
            if given != {"identifier": ENV["BLUESKY_HANDLE"], "password": SECRET}:
                return reply({"error": "AuthenticationRequired", "message": f"Invalid: {given['password']}"}, 401)
            return self.session()
        if route == ("POST", "/xrpc/com.atproto.server.refreshSession"):
            self.refreshes += 1
            is_valid = request.headers["Authorization"] == f"Bearer {self.refresh_token}"
            return self.session() if is_valid else self.expired()
        if route != ("GET", "/xrpc/app.bsky.feed.searchPosts") or not 1 <= int(request.query["limit"]) <= 100:
            return reply({"error": "InvalidRequest"}, 404)
        return self.search(request, request.query["q"], request.query.get("cursor", ""), int(request.query["limit"]))


class Reddit(Posts):
    name = "reddit"
    error_in_200 = {"error": 503, "message": "Service Unavailable"}

    def limit_headers(self):
        return {"X_Ratelimit_Remaining": "0.0", "X_Ratelimit_Reset": 1}

    def expired(self):
        return reply({"message": "Unauthorized", "error": 401}, 401)

    @staticmethod
    def page(posts, cursor):
        usual = {"author": AUTHOR, "subreddit": "politics", "created_utc": 1714557600.0, "selftext": ""}
        children = [{"kind": "t3", "data": {**usual, "id": i, "name": f"t3_{i}", "title": t}} for i, t in posts]
        return {"kind": "Listing", "data": {"after": cursor, "children": children}}

    async def _handle(self, request):
        if not request.headers["User-Agent"].endswith("(by /u/tester)"):
            return reply({"error": 403}, 403)
        if (request.method, request.path) == ("POST", "/api/v1/access_token"):
            self.logins += 1
            is_known = (
                request.headers["Authorization"] == "Basic " + base64.b64encode(f"client:{SECRET}".encode()).decode()
            )
            if not is_known or (await request.post())["grant_type"] != "client_credentials":
                return reply({"error": "invalid_grant"})
            return reply({"access_token": self.new_token(), "expires_in": 86400})
        route = "/r/politics/search" if request.query.get("restrict_sr") == "1" else "/search"
        if request.path != route or request.query["raw_json"] != "1" or int(request.query["limit"]) > 100:
            return reply({"error": 404}, 404)
        return self.search(request, request.query["q"], request.query.get("after", ""), int(request.query["limit"]))


class X(Posts):
    name = "x"
    error_in_200 = {"errors": [{"code": 131, "message": "Internal error"}]}
    noun = "tweet"

    def limit_headers(self):
        return {"x_rate_limit_remaining": 0, "x_rate_limit_reset": int(time.time()) + 1}

    def expired(self):
        return reply({"title": "Unauthorized", "type": "about:blank", "status": 401}, 401)

    def page(self, posts, cursor):
        """Each post is long, so that `text` is cut."""
        data = [{"id": i, "text": t[:9], f"note_{self.noun}": {"text": t.replace("&", "&amp;")}} for i, t in posts]
        meta = {"result_count": len(data), **({"next_token": cursor} if cursor else {})}
        errors = {"errors": [{"title": "Not Found Error", "detail": "A quoted post is gone"}]} if len(data) == 2 else {}
        return {**({"data": data} if data else {}), "meta": meta, **errors}

    async def _handle(self, request):
        query = request.query
        if request.path != "/2/tweets/search/recent" or not 10 <= int(query["max_results"]) <= 100:
            return reply({"title": "Invalid Request"}, 404)
        if f"note_{self.noun}" not in query.get(f"{self.noun}.fields", ""):
            return reply({"errors": [{"message": f"The query parameters {list(query)} are not valid"}]}, 400)
        terms = query["query"].removesuffix(" lang:en -is:retweet").strip("()")
        return self.search(request, terms, query.get("next_token", ""), int(query["max_results"]))


class BrightData(Posts):
    """`script` holds what to answer in place of each request, or None."""

    name = "brightdata"

    def __init__(self, script=()):
        self.orders = []
        super().__init__(script=script)

    @staticmethod
    def rows(order, number):
        ((wanted,), limit) = order["input"], order["limit_per_input"]
        usual = {"user_posted": AUTHOR, "date_posted": "2024-05-01T10:00:00.000Z", "url": f"https://x.test/{AUTHOR}"}
        if "url" in wanted:
            rows = [{"id": f"{number}{n}", "description": text_of("x", n) if n else None} for n in range(limit)]
        else:
            titles = [text_of(wanted["keyword"], n) for n in range(wanted["num_of_posts"])]
            rows = [{"post_id": f"t3_{number}{n}", "title": t, "community_name": "a"} for n, t in enumerate(titles)]
        return [*({**usual, **row} for row in rows), {"error": "Page not found", "error_code": "dead_page"}]

    async def _handle(self, request):
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            return web.Response(status=401, text="Token expired")
        if self.script and (scripted := self.script.pop(0)) is not None:
            return scripted
        step, _, snapshot = request.path.removeprefix("/datasets/v3/").partition("/s_")
        if step == "trigger":
            order = await request.json()
            is_profile = "url" in order["input"][0]
            wanted = ("gd_lwxkxvnf1cynvib9co", "profile_url") if is_profile else ("gd_lvz8ah06191smkebj4", "keyword")
            if (request.query["dataset_id"], request.query["discover_by"]) != wanted:
                return reply({"error": "bad input"}, 400)
            self.orders.append(order)
            return reply({"snapshot_id": f"s_{len(self.orders) - 1}"})
        if step == "progress":
            return reply({"status": "ready"})
        return reply(self.rows(self.orders[int(snapshot)], snapshot))


class Trends(Service):
    FEED = """<?xml version="1.0"?><rss xmlns:ht="https://trends.google.com/trending/rss"><channel>
        <title>Daily Search Trends</title>
        <item><title>border bill</title><ht:approx_traffic>20K+</ht:approx_traffic>
          <ht:news_item><ht:news_item_title>Not a trend</ht:news_item_title></ht:news_item></item>
        <item><title>AT&amp;T&#39;s strike</title></item><item><title><![CDATA[a <b> c]]></title></item>
        </channel></rss>"""

    async def _handle(self, request):
        return web.Response(text=self.FEED, status=200 if request.path_qs == "/trending/rss?geo=US" else 404)
