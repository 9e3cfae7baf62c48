#!/bin/sh
# Runs a command in a network namespace of its own, where only loopback exists. Linux only.
exec unshare --net --map-root-user sh -c 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"' sh "$@"
