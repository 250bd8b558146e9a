"""Where a judge is, and what lets us in: its address, key and headers, from the environment."""

import os
import re
from dataclasses import dataclass

from yarl import URL

from ...transforms.errors import InputError
from ...transforms.secrets import find_secrets
from ..providers import bedrock, credentials, vertex
from ..providers.hosts import Host, completed
from ..providers.http import Endpoint
from ..providers.redaction import Secrets
from . import judge_keys

_REGION_VARIABLES = {
    "bedrock": ("AWS_REGION", "AWS_DEFAULT_REGION"),
    "vertex": ("GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION"),
}
_PROJECT_VARIABLES = ("GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID")


@dataclass(frozen=True)
class Access:
    """The provider's usual key, and a cloud's credentials, go to no `base_url` unasked."""

    name: str
    host: Host
    settings: judge_keys.Judge

    def endpoint(self) -> Endpoint:
        host, settings, key = self.host, self.settings, self._key()
        if host.cloud == "vertex" and key and not settings.base_url and self._is_api_key(key):
            base, headers = URL(vertex.API_KEY_URL), {"x-goog-api-key": key}
        else:
            base, headers = self._base(), host.wire.headers(key, settings.params)
        if host.cloud == "azure" and key and "/deployments/" in base.path and key.count(".") != 2:
            headers = {"api-key": key}  # Only a token, which has three parts, is a Bearer there.
        usual = () if settings.base_url else host.header_variables
        headers |= {header: value for header, name in usual if (value := _variable(name))}
        own = self._own_headers()
        replaced = {header.lower() for header in own}
        headers = {h: value for h, value in headers.items() if h.lower() not in replaced} | own
        # Any value in the query or in a header of the user's may be a key. But a version, and the
        # name of the provider or the model, stand in good replies too.
        query = [value for field, value in base.query.items() if "version" not in field.lower()]
        suspects = [value for value in (*query, *own.values()) if value not in settings.model]
        secrets = Secrets([key or "", *suspects, *find_secrets(settings.params)])
        signs_in = host.cloud and not key and (settings.sign_in or not settings.base_url)
        renewing = credentials.Renewing(self._source(), secrets) if signs_in else None
        return Endpoint(base, headers, secrets, renewing)

    def has_listed_prices(self) -> bool:
        """A gateway sets its own prices, and so the list holds only at the provider's address."""
        host, moved = self.host, os.environ.get(self.host.url_variable or "", "").strip()
        if self.settings.base_url:
            return False
        if host.cloud == "azure":
            return not moved or bool(re.match(r"https://[^/]+\.azure\.com(/|$)", moved))
        if host.wire is vertex.CLAUDE:  # Claude costs more in a region, which the list leaves out.
            return self._region() == "global"
        return moved.rstrip("/") in ("", host.url)

    def _base(self) -> URL:
        host = self.host
        url = self.settings.base_url or os.environ.get(host.url_variable or "") or host.url
        if not url and host.cloud == "bedrock":
            url = bedrock.url(self._region())
        elif not url and host.cloud == "vertex":
            url = vertex.url(self._setting("project", _PROJECT_VARIABLES), self._region())
        try:
            return completed(host, judge_keys.address(url or ""))
        except ValueError as error:
            raise InputError(f"Judge {self.name}: in {host.url_variable}, {error}.") from None

    def _key(self) -> str | None:
        host, settings = self.host, self.settings
        usual = () if settings.base_url or settings.sign_in else host.key_variables
        variables = (settings.api_key_env,) if settings.api_key_env else usual
        if key := _first_set(variables):
            return key
        if settings.api_key_env or (variables and host.cloud != "bedrock"):
            entra = " To use Entra, add: sign_in = true" if host.cloud == "azure" else ""
            raise InputError(
                f"Judge {self.name} has no key. Set the environment variable "
                f"{' or '.join(variables)}, or name another in api_key_env.{entra}"
            )
        return None

    def _is_api_key(self, key: str) -> bool:
        """Vertex takes an API key for Gemini only. Google's access tokens begin with ya29."""
        return self.host.wire is vertex.GEMINI and not key.startswith("ya29.")

    def _own_headers(self) -> dict[str, str]:
        headers = {header: _variable(name) for header, name in self.settings.headers_env.items()}
        for header, name in self.settings.headers_env.items():
            if not headers[header]:
                raise InputError(
                    f"Judge {self.name} takes its header {header} from the environment variable "
                    f"{name}. Set it."
                )
        return headers

    def _source(self) -> credentials.Source:
        if self.host.cloud == "bedrock":
            return credentials.aws(self._region())
        if self.host.cloud == "vertex":
            return credentials.google()
        return credentials.azure(self.settings.token_scope or credentials.AZURE_SCOPE)

    def _region(self) -> str:
        cloud = self.host.cloud or ""
        default = "global" if cloud == "vertex" else None
        region = self._setting("region", _REGION_VARIABLES[cloud], default).lower()
        # It becomes part of the name of the host that gets the credentials.
        if not re.fullmatch(r"[a-z0-9-]{1,40}", region):
            example = "us-central1" if cloud == "vertex" else "us-east-1"
            raise InputError(f"Judge {self.name}: {region!r} is no region. Name one, as {example}.")
        return region

    def _setting(self, key: str, variables: tuple[str, ...], default: str | None = None) -> str:
        given: str | None = getattr(self.settings, key)
        if value := given or _first_set(variables) or default:
            return value
        raise InputError(
            f'Judge {self.name} has no {key}. Add to it: {key} = "...", or set {variables[0]}.'
        )


def _first_set(names: tuple[str, ...]) -> str | None:
    return next((value for name in names if (value := _variable(name))), None)


def _variable(name: str) -> str:
    value = os.environ.get(name, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"{name} holds a character that no key or header has. Set it again.")
    return value
