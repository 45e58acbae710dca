version: v2
modules:
  - path: proto
lint:
  use: [STANDARD, COMMENT_SERVICE, COMMENT_RPC, COMMENT_ENUM]
  # Their names are fixed by the gRPC project.
  ignore: [proto/grpc]
breaking:
  use: [WIRE_JSON]
