# The workflow's settings. A misspelt one is an error.
$schema: https://json-schema.org/draft/2020-12/schema
type: object
required: [input, analysis]
additionalProperties: false
properties:
  input:
    description: The genotype file, or a list of them
    type: [string, array]
  filters:
    description: More flags of the analysis, such as its filters
    type: string
    default: ""
  analysis:
    description: The command and its flags, without the genotypes
    type: string
  out:
    description: The prefix of the report. Shards and logs go to PREFIX.work
    type: string
    default: interloci
  shards: { type: integer, minimum: 1, default: 8 }
  threads: { type: integer, minimum: 1, default: 8, description: For each job }
  retries: { type: integer, minimum: 0, default: 3 }
  finish_within:
    description: The seconds for which a merge may go on by itself
    type: number
    default: 600
  program: { type: string, default: interloci }
