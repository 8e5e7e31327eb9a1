"""The app behind the proxies of JupyterHub and Open OnDemand."""

import pytest
from playwright.sync_api import expect

from tests.browser.proxy import find_free_port, proxying
from tests.support import SAMPLES

PREFIX = "/user/ada/proxy/8501"
VESSELS = [SAMPLES / "vessels" / f"{name}.png" for name in ("reference", "prediction")]


@pytest.mark.parametrize(("strips_prefix", "keeps_host"), [(True, True), (False, False)])
def test_the_app_works_under_another_host_and_path(serve, visit, strips_prefix, keeps_host):
    port = find_free_port()
    with proxying(port, PREFIX, strips_prefix=strips_prefix, keeps_host=keeps_host) as front:
        # The tests' browser takes this name for 127.0.0.1.
        url = f"http://hub.localhost:{front}{PREFIX}"
        server = serve(VESSELS[0], VESSELS[0], f"--url={url}", port=port)
        assert server.public_link == f"{url}/"
        app = visit(server.link)
        app.reload()  # now the key comes from the browser's storage
        app.expect_scores("1.000", "1.000", "–")
        expect(app.page.locator(".sv-readout")).not_to_contain_text("did not arrive")
        if strips_prefix:
            app.upload(reference=VESSELS[1], prediction=VESSELS[0])
            expect(app.page.locator(".sv-value").first).not_to_have_text("1.000")
        else:
            stranger = visit(server.public_link)
            expect(stranger.page.locator(".sv-value").first).not_to_have_text("1.000")
        app.go_to("Learn")
        assert app.page.url.startswith(f"{url}/learn")
