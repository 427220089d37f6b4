"""One keyring under many processes, and one authority behind many addresses."""

import contextlib
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.support import programs

BOB = "bob@example.com"


class Relay:
    """Stands for a replica that dies once a client has sent it so many bytes."""

    def __init__(self, authority):
        self.target = ("127.0.0.1", int(authority.address.rpartition(":")[2]))
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.allowance = self.deaths = 0
        threading.Thread(target=self.accept, daemon=True).start()

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                threading.Thread(target=self.serve, args=(client,), daemon=True).start()

    def serve(self, client):
        def answer():
            with contextlib.suppress(OSError):
                while (data := server.recv(65536)) and sent < self.allowance:
                    client.sendall(data)

        sent = 0
        with contextlib.suppress(OSError), client, socket.create_connection(self.target) as server:
            threading.Thread(target=answer, daemon=True).start()
            while sent < self.allowance and (data := client.recv(65536)):
                sent += len(data)
                server.sendall(data)
            self.deaths += sent >= self.allowance
            server.shutdown(socket.SHUT_RDWR)


class SharingTest(programs.Case):
    def test_many_processes_share_one_keyring(self):
        site, home = self.authority().init().start(), self.home("shared")
        names = [BOB, "a", "b", "c"]
        invites = [site.invite(name, "--prefetch", "2") for name in names]
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda invite: home("enroll", invite), invites + invites))
            site("rotate")
            sender = self.home("sender").trust(site)
            messages = {name: sender("encrypt", "-r", name, stdin=name).stdout for name in names}

            def work(name):
                self.assertEqual(home("decrypt", stdin=messages[name]).out, name)
                home("fetch", "--as", name)
                home("status")

            running = [pool.submit(work, name) for name in names + names]
            for leaver in ("x", "y", "z"):
                site("revoke", leaver)
            for each in running:
                each.result()

        for fetched in home.json("fetch")["identities"]:
            self.assertLessEqual(fetched["keys_fetched"], 2)  # Only if a period has just begun.
            self.assertGreaterEqual(fetched["keys_at_hand"], 4)
        self.assertEqual(home("revocations").out, site("revocations").out)
        self.assertEqual(len(site.json("list", "devices")["devices"]), len(names))
        self.assertEqual(list(home.directory.rglob(".*")), [])

    def test_a_client_passes_over_dead_silent_and_dying_addresses(self):
        site = self.authority()
        dying = Relay(site)
        self.addCleanup(dying.close)
        silent = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        addresses = [dying.address, f"127.0.0.1:{programs.free_port()}"]
        addresses += [f"127.0.0.1:{silent.getsockname()[1]}", site.address]
        site("init", *programs.QUICK, *(word for a in addresses for word in ("--address", a)))
        site.start()

        # Enough for a handshake and a request for the bundle, and not for a signed request.
        dying.allowance = 3000
        home = self.home("bob")
        home("enroll", site.invite(BOB), "--timeout", "100")
        self.assertEqual(dying.deaths, 1)
        home("fetch", "--timeout", "100")
        self.assertEqual(dying.deaths, 2)
        self.assertEqual(len(site.json("list", "devices")["devices"]), 1)

        site.stop()
        error = home("fetch", "--timeout", "2", status=5).err
        for address in addresses:
            self.assertIn(address, error)
