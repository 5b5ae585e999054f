# Nodes that are network namespaces on one switch, and an Open MPI that reaches them by TCP.
# Source it under tests/support/isolated, which ends them all, with an empty folder in $scratch.
# shellcheck shell=bash
# shellcheck disable=SC2154 # The caller sets $scratch.

# make_network NODE...: each gets its name as its host name, and a port `eth0` on the switch.
# `on_node NODE COMMAND...` then runs a command there, and `mpirun` is Open MPI's.
make_network() {
  local node number=0
  mount -t tmpfs none /run
  ip link add switch type bridge
  ip address add 10.77.0.254/24 dev switch
  ip link set switch up
  echo "127.0.0.1 localhost" > "$scratch/hosts"
  for node; do
    number=$((number + 1))
    echo "10.77.0.$number $node" >> "$scratch/hosts"
    ip netns add "$node"
    ip link add "port-$node" master switch up type veth peer name eth0 netns "$node"
    ip -n "$node" -batch - <<< "link set lo up
      address add 10.77.0.$number/24 dev eth0
      link set eth0 up"
  done
  mount --bind "$scratch/hosts" /etc/hosts

  mkdir -p "$scratch/bin"
  ln -sf "$(command -v mpirun.openmpi)" "$scratch/bin/mpirun"
  cat > "$scratch/bin/on_node" <<'END'
#!/bin/sh
exec nsenter --net="/run/netns/$1" unshare --uts sh -c 'hostname "$0" && exec "$@"' "$@"
END
  # As with ssh, the command gets none of the caller's environment.
  cat > "$scratch/bin/login" <<'END'
#!/bin/sh
node=$1
shift
[ -e "/run/netns/$node" ] || { echo "ssh: connect to host $node: No route to host" >&2; exit 255; }
cd / && exec env -i HOME=/ PATH="$PATH" TMPDIR="$TMPDIR" HWLOC_PLUGINS_PATH=/none on_node "$node" sh -c "$*"
END
  chmod +x "$scratch"/bin/{on_node,login}
  export PATH=$scratch/bin:$PATH TMPDIR=$scratch OMPI_MCA_plm_rsh_agent=$scratch/bin/login
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  export OMPI_MCA_pml=ob1 OMPI_MCA_btl=tcp,self OMPI_MCA_btl_tcp_if_include=10.77.0.0/24
  # hwloc's plugins would load every OpenCL driver, at each start of a process.
  export HWLOC_PLUGINS_PATH=/none
  # The nodes share this machine's few CPUs, so a rank that waits must not spin.
  export OMPI_MCA_mpi_yield_when_idle=1
}

address_of() { awk -v node="$1" '$2 == node { print $1 }' /etc/hosts; }

# limit_rate NODE DEVICE RATE: of what it sends. With no node, the device is the switch's.
limit_rate() { tc ${1:+-n "$1"} qdisc replace dev "$2" root tbf rate "$3" burst 32kb latency 1s; }

# throttle_node NODE RATE: all that it sends and receives, as with a bad cable to the switch.
throttle_node() {
  limit_rate "$1" eth0 "$2"
  limit_rate "" "port-$1" "$2"
}

mend_node() {
  tc -n "$1" qdisc delete dev eth0 root
  tc qdisc delete dev "port-$1" root
}

# throttle_link NODE NODE RATE: only what these two exchange, which gets a slow path of its own.
throttle_link() {
  ip -n "$1" link add "to-$2" type veth peer name "to-$1" netns "$2"
  ip -n "$1" link set "to-$2" up
  ip -n "$2" link set "to-$1" up
  ip -n "$1" route add "$(address_of "$2")" dev "to-$2"
  ip -n "$2" route add "$(address_of "$1")" dev "to-$1"
  limit_rate "$1" "to-$2" "$3"
  limit_rate "$2" "to-$1" "$3"
}

mend_link() { ip -n "$1" link delete "to-$2"; }
