"""A loopback server that imitates ERDDAP's griddap, serves plain files, and fails on request."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote

import numpy as np


def error(status, message):
    return status, f'Error {{\n    code={status};\n    message="{message}";\n}}\n'.encode()


class Server(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.datasets, self.files, self.log = {}, {}, []
        self.faults = []
        """For each coming request for values: None, a status, with a body, or "cut (quietly)"."""
        self.most_values = np.inf
        self.lag = 0
        """Steps by which the time sent differs from the time asked for."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def value_requests(self):
        return [path for path in self.log if "[" in path or path in self.files]

    def answer(self, path):
        if path.startswith("/bucket/"):
            return self._object(path.partition("?")[0])
        if path in self.files:
            return 200, self.files[path]
        found = re.fullmatch(r"/erddap/(?:info/(.+)/index\.json|griddap/(.+)\.nc\?(\w+)(.*))", path)
        if not found or (dataset := self.datasets.get(found[1] or found[2])) is None:
            return error(404, "Not Found: Currently unknown datasetID")
        seconds = dataset.time.to_numpy().astype("datetime64[s]").astype(float)
        dataset = dataset.assign_coords(
            time=("time", seconds, {"units": "seconds since 1970-01-01T00:00:00Z"})
        )
        return self._info(dataset) if found[1] else self._subset(dataset[found[3]], found[4])

    def _object(self, key):
        """As S3 answers one who may not list the bucket."""
        if key in self.files:
            return 200, self.files[key]
        return 403, b"<Error><Code>AccessDenied</Code></Error>"

    def _info(self, dataset):
        first = next(iter(dataset.values()))
        rows = [["attribute", "NC_GLOBAL", "title", "String", "A test"]]
        for name in [*first.dims, *dataset]:
            rows.append(["dimension" if name in first.dims else "variable", name, "", "double", ""])
            for key, value in dataset[name].attrs.items():
                rows.append(
                    [
                        "attribute",
                        name,
                        key,
                        "String" if isinstance(value, str) else "double",
                        str(value),
                    ]
                )
        return 200, json.dumps({"table": {"rows": rows}}).encode()

    def _subset(self, array, ranges):
        bounds = re.findall(r"\[\((.+?)\):1:\((.+?)\)\]", ranges)
        for dim, pair in zip(array.dims, bounds, strict=True) if ranges else ():
            axis = array[dim].to_numpy()
            wanted = [
                np.datetime64(text[:-1], "s").astype(float) if "T" in text else float(text)
                for text in pair
            ]
            if min(wanted) < axis.min() - 1e-3 or max(wanted) > axis.max() + 1e-3:
                return error(
                    404, f"Your query produced no matching results: {dim} is outside its axis"
                )
            start, stop = (
                abs(axis - value).argmin() + self.lag * (dim == "time") for value in wanted
            )  # it snaps
            if start > stop:
                return error(400, f"Bad Request: start is after stop for {dim}")
            array = array.isel({dim: slice(start, stop + 1)})
        if ranges and array.size > self.most_values:
            return error(413, "Payload Too Large: Your query produced too much data")
        reply = array.to_dataset() if ranges else array.coords.to_dataset()
        return 200, bytes(reply.drop_encoding().to_netcdf(engine="scipy"))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, unquote(self.path)
        server.log.append(path)
        fault = server.faults.pop(0) if server.faults and path in server.value_requests else None
        if "[" in self.path:  # as Tomcat does
            fault = 400
        status, body = (
            error(fault, "No")
            if isinstance(fault, int)
            else fault
            if isinstance(fault, tuple)
            else server.answer(path)
        )
        self.send_response(status)
        if fault != "cut quietly":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:-200] if fault in ("cut", "cut quietly") else body)

    def log_message(self, *_):
        pass
