// A whole model, with operators of any kind, in a form that can be edited and written anew.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/formats/model_file.h"
#include "models/formats/tflite_writer.h"
#include "models/ops/stream.h"

namespace lockstep {

// Its `data` is not used, so that the steps of a loop can share their weights.
struct GraphTensor : Tensor {
  SharedArray constant;
  bool is_outside = false;  // the constant lies behind the flatbuffer
  // For one that is sparse or quantized in blocks: where its table is in the source, which is then
  // written along, since Lockstep's schema cannot copy it.
  size_t kept_table = 0;
};

// An option, which is a number or else a vector or a string of them.
struct Field {
  int id;
  int width;  // of a number, in bytes
  Bytes bytes;
  bool is_list = false;

  bool operator==(const Field&) const = default;
};

// As the file spells it.
struct OperatorCode {
  int8_t short_code = 0;
  int32_t code = 0;
  int32_t version = 1;
  std::string custom;

  auto operator<=>(const OperatorCode&) const = default;
};

// An operator's subgraph, and its position there.
using NodePlace = std::pair<int, int>;

struct Node {
  NodePlace place() const { return {subgraph, position}; }
  // Of 4 bytes or of 1. Either is 0 if it is absent.
  int32_t Option(int id) const;
  uint8_t ByteOption(int id) const { return static_cast<uint8_t>(Option(id)); }
  // The subgraphs that its options name, as far as Lockstep knows them.
  std::vector<int> Callees() const;
  void SetCallees(const std::vector<int>& subgraphs);

  std::string name;  // as TfliteFile::NameOf
  OperatorCode code;
  std::vector<int> inputs, outputs, intermediates;
  uint8_t options_tag = 0;  // 0 for no table
  std::vector<Field> options;
  Bytes custom_options;
  // Of StableHLO's operators, which have a union of their own. That table is kept as a tensor's is.
  uint8_t stablehlo_tag = 0;
  size_t kept_table = 0;
  std::vector<int> stablehlo_callees;
  int subgraph = 0, position = 0;  // in the source
};

struct Subgraph {
  int Add(GraphTensor tensor);

  std::vector<GraphTensor> tensors;
  std::vector<int> inputs, outputs;
  std::vector<Node> nodes;
};

struct Graph {
  const Subgraph& main() const { return subgraphs[0]; }
  Subgraph& main() { return subgraphs[0]; }
  // Whether the indices of its tensors and subgraphs must stay, since kept tables may hold some.
  bool HasKeptTables() const;

  std::vector<Subgraph> subgraphs;
  FileFormat format = FileFormat::kTflite;
  std::shared_ptr<const ModelFile> source;
  FileStyle file_style = FileStyle::kUsual;  // to write it in; reading does not tell
};

// Every index in the result is in range. Throws InputError, without the file's name.
Graph ReadGraph(std::shared_ptr<const ModelFile> file);

// It has no signatures and no metadata, since a stored memory plan would not fit an edited graph.
Bytes WriteGraph(const Graph& graph);

// Whether values of this type can be written to a target and read from it.
bool IsReadable(Type type);
// "#0.3 ADD"
std::string Label(const Node& node);

}  // namespace lockstep
