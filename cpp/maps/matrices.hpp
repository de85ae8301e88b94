#pragma once
// The steps of the maps on an n x n kernel or dissimilarity matrix K (Villa and Rossi).
//
// Prototype u is a mixture of the items, and its row of `products` is that mixture of K's rows.
// Its squared distance to item i is factor (K_ii - 2 products[u][i] + mixture . products[u]),
// where factor is 1 for a kernel and -1/2 for squared dissimilarities.

#include "maps/assignment.hpp"

namespace pysom {

// Brings sums[u], the weighted sum of the rows that u wins, from the winners `before` to those
// `after`, reading only the rows that moved. `before` is empty the first time.
template <class T>
void sum_rows_by_winner(Matrix<const T> matrix, std::span<const double> weights,
                        std::span<const Id> before, std::span<const Id> after, Matrix<double> sums,
                        int threads);

// The squared distance of item i to unit u is item_terms[i] + unit_terms[u] + factor table[u][i].
Assignment assign_from_table(Matrix<const double> table, double factor,
                             std::span<const double> unit_terms, std::span<const double> item_terms,
                             int threads);

std::vector<double> row_products(Matrix<const double> a, Matrix<const double> b, int threads);

// For each unit, in the given order, the item of least cost that no earlier unit took or is at
// distance 0 from. Once no such item remains, the item of least cost.
template <class T>
std::vector<Id> choose_medians(Matrix<const T> dissimilarities, Matrix<const double> costs,
                               std::span<const double> weights, std::span<const Id> order,
                               int threads);

template <class T>
void train_mixtures_online(const Grid& grid, Matrix<const T> kernel, std::span<const Id> order,
                           const OnlineStage& stage, Matrix<double> mixtures,
                           Matrix<double> products, int threads);

}  // namespace pysom
