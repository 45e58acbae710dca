{{/* A variable from a Secret. It takes a list: the variable, the Secret and the key. */}}
{{- define "cadre.secretVariable" -}}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef: { name: {{ index . 1 | quote }}, key: {{ index . 2 }} }
{{- end }}

{{/* Variables from a dict. One that is empty is left out. */}}
{{- define "cadre.variables" -}}
{{- range $name, $value := . }}
{{- if not (or (kindIs "invalid" $value) (eq (toString $value) "")) }}
- { name: {{ quote $name }}, value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }} }
{{- end }}
{{- end }}
{{- end }}

{{/* The Secret of `admin`, `audit`, `nats` or `postgresql`. */}}
{{- define "cadre.secret" -}}
{{- (get .root.Values .name).existingSecret | default (include "cadre.name" .) -}}
{{- end }}

{{- define "cadre.caVariables" -}}
{{- if .Values.caBundle.configMap }}
- { name: NODE_EXTRA_CA_CERTS, value: /etc/cadre/ca/ca.crt }
- { name: GIT_SSL_CAINFO, value: /etc/cadre/ca/ca.crt }
- { name: GIT_SSL_CAPATH, value: /etc/ssl/certs }
{{- end }}
{{- end }}

{{/* How a component reaches the stores, as the NATS user `user` or else under its own name. */}}
{{- define "cadre.storeVariables" -}}
{{- $root := .root -}}
{{- $user := .user | default .name -}}
{{- $stores := include "cadre.stores" $root | fromYaml -}}
{{- $nats := dict "root" $root "name" "nats" -}}
{{- $external := $root.Values.nats.external -}}
{{- include "cadre.variables" (dict
  "CADRE_NATS_URL" ($external.url | default (printf "nats://%s:4222" (include "cadre.host" $nats)))
  "CADRE_NATS_MONITOR_URL" (ternary (printf "http://%s:8222" (include "cadre.host" $nats)) $external.monitorUrl $stores.nats.bundled)
  "CADRE_NATS_USER" $user
  "CADRE_REPLICAS" $root.Values.nats.replicas) }}
{{ include "cadre.secretVariable" (list "CADRE_NATS_PASSWORD" (include "cadre.secret" $nats) $user) }}
{{- if has .name $stores.postgresql.clients }}
{{- if $stores.postgresql.bundled }}
{{- $postgresql := dict "root" $root "name" "postgresql" }}
- name: CADRE_DATABASE_URL
  value: postgres://cadre@{{ include "cadre.host" $postgresql }}:5432/cadre
{{ include "cadre.secretVariable" (list "PGPASSWORD" (include "cadre.secret" $postgresql) "password") }}
{{- else }}
{{ include "cadre.secretVariable" (list "CADRE_DATABASE_URL" $root.Values.postgresql.external.urlSecret "url") }}
{{- end }}
{{- end }}
{{- with $stores.eventstore }}
{{- if .bundled }}
- name: CADRE_EVENTSTORE_URL
  value: esdb://{{ include "cadre.host" (dict "root" $root "name" "eventstore") }}:2113?tls=false
{{- else }}
{{ include "cadre.secretVariable" (list "CADRE_EVENTSTORE_URL" $root.Values.eventstore.external.urlSecret "url") }}
{{- end }}
{{- end }}
{{- include "cadre.caVariables" $root }}
{{- end }}
