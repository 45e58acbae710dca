version: v2
modules:
  - path: proto
lint:
  use: [STANDARD, COMMENT_SERVICE, COMMENT_RPC, COMMENT_ENUM, COMMENT_MESSAGE, COMMENT_FIELD]
  # Their names are fixed by the gRPC project.
  ignore: [proto/grpc]
  ignore_only:
    COMMENT_MESSAGE: [proto/cadre/internal]
    COMMENT_FIELD: [proto/cadre/internal]
breaking:
  # Clients are generated from these files, so neither their bytes nor their code may break.
  use: [FILE]
  ignore: [proto/cadre/internal]
